"""The tables of trained predictors, the generator and drafts."""

from prediction.models.drafts import DraftedSequence, StoredDraft, TrainedGenerator
from prediction.models.predictors import TrainedPredictor

__all__ = ["DraftedSequence", "StoredDraft", "TrainedGenerator", "TrainedPredictor"]
