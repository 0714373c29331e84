"""Story events and the chains that they form, and how they are read from text."""
