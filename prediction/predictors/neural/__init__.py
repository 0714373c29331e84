"""The models that need PyTorch, and the training loop and layers that they share."""
