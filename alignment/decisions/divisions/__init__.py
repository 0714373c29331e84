"""Decisions about the two divisions of a script: sequences into tracks, and events into scenes."""
