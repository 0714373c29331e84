"""Changes of state that concern imports and campaigns alike."""
