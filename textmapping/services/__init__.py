"""The services behind the story pages."""
