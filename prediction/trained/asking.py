"""Predicting with the project's predictors, which each process keeps loaded."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from prediction.forecasting.choosing import SCHEMA_MODEL
from prediction.forecasting.forecast import Forecast, forecast
from prediction.forecasting.typed_text import DEFAULT_TOP, check_text, check_top
from prediction.models import TrainedPredictor
from prediction.narrative.predictors.registry import load_predictor
from prediction.trained.keeping import open_file, pick

if TYPE_CHECKING:
    from prediction.narrative.predictors.interface import Predictor
    from prediction.narrative.schemas.structure import Schema

PREDICTORS_REMEMBERED = 3


@dataclass
class Loaded:
    predictor: "Predictor"

    @cached_property
    def schemas(self) -> list["Schema"]:
        from prediction.narrative.predictors.typed_chains import TypedChains
        from prediction.narrative.schemas.induction import induce_schemas

        assert isinstance(self.predictor, TypedChains)
        return induce_schemas(self.predictor)


# By file name, the last used last. Only a stored row leads here, so a deleted one is never served.
_loaded: dict[str, Loaded] = {}
# A predictor and the parser serve one thread at a time, and the web server has several.
_in_use = threading.Lock()


def predict(
    text: str, model: str | None = None, top: int = DEFAULT_TOP, protagonist: str | None = None
) -> Forecast:
    check_text(text)
    check_top(top)
    with _using(model) as loaded:
        return forecast(loaded.predictor, text, top, protagonist)


def loaded_predictor(model: str | None = None) -> "Predictor":
    with _using(model) as loaded:
        return loaded.predictor


def project_schemas() -> list["Schema"]:
    with _using(SCHEMA_MODEL) as loaded:
        return loaded.schemas


@contextmanager
def _using(model: str | None) -> Iterator[Loaded]:
    with _in_use:
        stored = list(TrainedPredictor.objects.all())
        for name in _loaded.keys() - {str(one.file) for one in stored}:
            del _loaded[name]
        name = str((trained := pick(stored, model)).file)
        _loaded[name] = _loaded.pop(name) if name in _loaded else _load(trained)
        for oldest in list(_loaded)[:-PREDICTORS_REMEMBERED]:
            del _loaded[oldest]
        yield _loaded[name]


def _load(trained: TrainedPredictor) -> Loaded:
    with open_file(trained):  # For its message, if the file is missing.
        return Loaded(load_predictor(Path(trained.file.path)))
