"""The clean-up of Sancheti and Rudinger (2022): relevance, repeats and order. No PyTorch."""
