"""The admin's pages for stories."""

from textmapping.admin import story_list  # noqa: F401
