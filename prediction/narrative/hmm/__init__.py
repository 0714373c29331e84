"""Scripts as one hidden Markov model, and where its scripts come from."""
