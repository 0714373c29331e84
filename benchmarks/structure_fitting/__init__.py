"""Fitting what finds a script's participants."""
