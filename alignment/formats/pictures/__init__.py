"""The two pictures of a script: its core, and its full graph."""
