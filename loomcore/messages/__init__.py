"""What the user is told: refusals, progress, and the wording of both."""
