"""What prediction reads and writes: training texts, lists of steps, events and models."""
