"""Deciding which of a script's nouns are participants, and which of them play one role."""
