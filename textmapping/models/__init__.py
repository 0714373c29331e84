from textmapping.models.corrections import Correction, Paraphrase, StoryBranch
from textmapping.models.mappings import Mapping, Reference

__all__ = ["Correction", "Mapping", "Paraphrase", "Reference", "StoryBranch"]
