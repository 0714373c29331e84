"""The cloze tests, by which predictors are compared."""
