"""Saving a whole project in one file, and restoring it on either database."""
