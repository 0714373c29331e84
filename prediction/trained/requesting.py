"""Asking for a model to be trained."""

from collections.abc import Collection
from datetime import timedelta

from loomcore.jobs.queue import submit
from loomcore.messages.refusal import unknown
from loomcore.models import Job
from prediction.forecasting.choosing import DEFAULT_MODEL, SCRIPT_MODEL, check_model
from prediction.trained.sources import (
    SCRIPTS,
    TEXT_SOURCES,
    refuse_if_empty,
    take_stock,
)

TRAIN = "train-predictor"


def request_training(
    model: str = DEFAULT_MODEL, sources: Collection[str] = (), *, seed: int = 0
) -> Job:
    """With no sources, it learns from all that the project has."""
    check_model(model)
    always = [SCRIPTS] if model == SCRIPT_MODEL else []
    if strange := set(sources) - {*TEXT_SOURCES, *always}:
        raise unknown("source", min(strange), TEXT_SOURCES)
    chosen = [name for name in TEXT_SOURCES if name in sources or not sources] + always
    refuse_if_empty(chosen, take_stock())
    return submit(TRAIN, model, f"Train the model {model}", {"sources": chosen, "seed": seed})


def request_training_again(model: str, sources: list[str], delay: timedelta) -> None:
    if not Job.objects.filter(kind=TRAIN, subject=model, state=Job.State.QUEUED).exists():
        title = f"Train the model {model} again, without erased text"
        submit(TRAIN, model, title, {"sources": sources, "seed": 0}, delay=delay)
