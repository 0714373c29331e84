"""Fitting the default method's step encoder and its two networks."""
