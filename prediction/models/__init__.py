from prediction.models.drafts import StoredDraft, TrainedGenerator
from prediction.models.predictors import TrainedPredictor

__all__ = ["StoredDraft", "TrainedGenerator", "TrainedPredictor"]
