"""Scoring drafts against the crowd's sequences of held-out scenarios."""
