"""Correcting a mapped story in plain Python. Edits become statements that outlive remapping."""
