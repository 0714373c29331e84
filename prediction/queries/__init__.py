"""Answering a typed text with its likeliest events, in readable words."""
