"""Where contributors come from, and the words that they read."""
