"""Fitting the default method's step encoder and its networks."""
