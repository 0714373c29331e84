"""Asking a chat model about doubtful event mentions and their entailment labels."""
