"""Removing what a person wrote, on their request."""

WAIT_SECONDS = 300
"""How long the command and the Python call wait by default for a release or backup to end."""
