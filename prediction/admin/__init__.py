"""The pages that predict events and draft scripts."""
