"""Asking for a model to be trained."""

from collections.abc import Collection
from datetime import timedelta

from loomcore.jobs.queue import submit
from loomcore.messages.refusal import Refusal, unknown
from loomcore.models import Job
from prediction.forecasting.choosing import DEFAULT_MODEL, SCRIPT_MODEL, check_model
from prediction.trained.sources import (
    MAPPED,
    SCRIPTS,
    SEQUENCES,
    STORIES,
    TEXT_SOURCES,
    Stocks,
    take_stock,
)

TRAIN = "train-predictor"
REMEDIES = {
    STORIES: "Import some, or run a campaign.",
    SEQUENCES: "Import some, or run a campaign.",
    MAPPED: "Map some on the Stories page, or with `scriptloom map-stories`.",
    SCRIPTS: "Align a scenario on the Scenarios page, or with `scriptloom align`.",
}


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


def refuse_if_empty(sources: list[str], stocks: Stocks) -> None:
    if not any(stocks[name].size for name in sources):
        names = [name for name in sources if name != MAPPED or STORIES not in sources]
        listed = " or ".join("mapped stories" if name == MAPPED else name for name in names)
        raise Refusal(f"The project has no {listed} to train on. {REMEDIES[sources[0]]}")
