"""Every change to stories, their mappings and their corrections, and the jobs that make them."""
