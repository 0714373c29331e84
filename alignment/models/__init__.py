"""The tables of scripts: their versions, their log of decisions, proposals and resamples."""

from alignment.models.decisions import Branch, Checkpoint, Decision
from alignment.models.proposals import StoredProposal
from alignment.models.resamples import StoredResamples
from alignment.models.versions import ScriptVersion

__all__ = ["Branch", "Checkpoint", "Decision", "ScriptVersion", "StoredProposal", "StoredResamples"]
