"""Training predictors on the project, keeping them, and asking them."""
