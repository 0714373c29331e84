"""Events from stories, and the models that predict them."""
