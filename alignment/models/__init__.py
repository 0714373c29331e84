"""The tables of scripts: their versions, their log of decisions and its checkpoints."""

from alignment.models.checkpoints import Checkpoint
from alignment.models.decisions import Branch, Decision
from alignment.models.versions import ScriptVersion

__all__ = ["Branch", "Checkpoint", "Decision", "ScriptVersion"]
