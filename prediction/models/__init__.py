from prediction.models.predictors import TrainedPredictor

__all__ = ["TrainedPredictor"]
