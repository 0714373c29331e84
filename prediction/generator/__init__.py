"""Fine-tuning a language model on sequences, and drafting a scenario's script with it."""
