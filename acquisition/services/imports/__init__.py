"""Importing files into the project: all or nothing, and only what is new."""
