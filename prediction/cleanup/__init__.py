"""Cleaning up lists of steps as in Sancheti and Rudinger (2022), without PyTorch."""
