"""Telling this computer from others."""

LOOPBACK = ("127.0.0.1", "localhost", "::1")
"""The host names that only this computer can reach."""
