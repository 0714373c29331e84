"""Correcting a mapped story, in plain Python: edits become statements, which outlive remapping."""
