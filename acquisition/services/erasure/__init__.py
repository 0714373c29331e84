"""Removing what a person wrote, on their request."""
