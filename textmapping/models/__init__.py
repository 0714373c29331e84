"""The tables that hold the mappings of stories and what reviewers say about them."""

from textmapping.models.corrections import Correction, Paraphrase, StoryBranch
from textmapping.models.mappings import Mapping, Reference, UnaidedMapping

__all__ = ["Correction", "Mapping", "Paraphrase", "Reference", "StoryBranch", "UnaidedMapping"]
