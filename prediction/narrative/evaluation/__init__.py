"""The cloze tests, by which models are compared."""
