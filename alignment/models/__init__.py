"""The tables of scripts: versions, the log of decisions, proposals, resamples and scores."""

from alignment.models.decisions import Branch, Checkpoint, Decision
from alignment.models.proposals import StoredProposal
from alignment.models.resamples import StoredResamples
from alignment.models.scores import PlacementCorrection, Scoring, StoredPlacements
from alignment.models.versions import ScriptVersion

__all__ = [
    "Branch",
    "Checkpoint",
    "Decision",
    "PlacementCorrection",
    "Scoring",
    "ScriptVersion",
    "StoredPlacements",
    "StoredProposal",
    "StoredResamples",
]
