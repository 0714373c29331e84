"""Running a BERT network from its weights with ONNX Runtime, so that none needs PyTorch."""
