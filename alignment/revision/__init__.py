"""Revising a script with a chat model."""
