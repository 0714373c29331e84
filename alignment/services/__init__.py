"""The services of reviewing: every change to a script goes through them."""
