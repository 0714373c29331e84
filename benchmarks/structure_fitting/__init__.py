"""Fitting what finds a script's second events, tracks and participants."""
