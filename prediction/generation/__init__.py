"""Drafting a scenario's script with a language model."""
