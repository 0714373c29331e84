"""The API calls for training predictors and predicting events."""

from datetime import datetime

from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from loomcore.models import Job
from prediction.models import TrainedPredictor
from prediction.predictors.registry import DEFAULT_MODEL
from prediction.queries.forecast import Forecast
from prediction.queries.typed_text import DEFAULT_TOP, MAX_LENGTH, MAX_TOP
from prediction.services import forecasts, predictors
from prediction.services.sources import is_stale, take_stock
from scriptloom.api.access import MAX_NUMBER, Given, Needs, paged
from scriptloom.api.jobs import JobOut

router = Router(auth=Needs(predictors.MAY_PREDICT))


class TrainingIn(Given):
    model: str = DEFAULT_MODEL
    sources: list[str] = Field([], description="Of stories, mapped and sequences. By default all.")
    seed: int = Field(0, ge=0, le=MAX_NUMBER)


class PredictorOut(Schema):
    model: str
    counts: dict[str, int] = Field(description="How much it learned from, by source.")
    size: int = Field(description="Of its file, in bytes.")
    trained_at: datetime
    is_stale: bool = Field(description="Whether its sources have changed since.")


class PredictionIn(Given):
    text: str = Field(description=f"Up to {MAX_LENGTH:,} characters, with ___ for a gap.")
    model: str | None = Field(None, description='By default "default", or else the newest.')
    top: int = Field(DEFAULT_TOP, ge=1, le=MAX_TOP)
    protagonist: str | None = Field(None, description="One of an earlier answer's `entities`.")


@router.get("/predictors", response=list[PredictorOut])
@paged
def list_predictors(request: HttpRequest) -> list[dict[str, object]]:
    """The trained models, the newest first."""
    stocks = take_stock()
    return [vars(x) | {"is_stale": is_stale(x, stocks)} for x in TrainedPredictor.objects.all()]


@router.post("/predictors", response=JobOut, auth=Needs(predictors.MAY_TRAIN))
def train_predictor(request: HttpRequest, body: TrainingIn) -> Job:
    """Once the job is done, the result takes the place of the model's earlier one."""
    return predictors.request_training(body.model, body.sources, seed=body.seed)


@router.get("/predictors/{slug:model}/file")
def download_predictor(request: HttpRequest, model: str) -> FileResponse:
    trained = get_object_or_404(TrainedPredictor, model=model)
    file = predictors.open_file(trained)
    return FileResponse(file, as_attachment=True, filename=trained.file_name)


@router.delete("/predictors/{slug:model}", response=None, auth=Needs(predictors.MAY_DELETE))
def remove_predictor(request: HttpRequest, model: str) -> None:
    predictors.delete_predictor(get_object_or_404(TrainedPredictor, model=model).model)


@router.post("/predictions", response=Forecast)
def predict(request: HttpRequest, body: PredictionIn) -> Forecast:
    """The likeliest events in the text's gap, or after its end. Nothing is stored."""
    return forecasts.predict(body.text, body.model, body.top, body.protagonist)
