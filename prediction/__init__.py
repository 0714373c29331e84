"""Predicting the events of stories, and drafting scripts with a language model."""
