"""Predicting with the project's predictors, which each process keeps loaded."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from prediction.forecasting.forecast import Forecast, forecast
from prediction.forecasting.typed_text import DEFAULT_TOP, check_text, check_top
from prediction.models import TrainedPredictor
from prediction.narrative.predictors.registry import load_predictor
from prediction.predictors.keeping import open_file, pick

if TYPE_CHECKING:
    from prediction.narrative.predictors.interface import Predictor

PREDICTORS_REMEMBERED = 3

# By file name, the last used last. Only a stored row leads here, so a deleted one is never served.
_loaded: dict[str, "Predictor"] = {}
# A predictor and the parser serve one thread at a time, and the web server has several.
_in_use = threading.Lock()


def predict(
    text: str, model: str | None = None, top: int = DEFAULT_TOP, protagonist: str | None = None
) -> Forecast:
    check_text(text)
    check_top(top)
    with using(model) as predictor:
        return forecast(predictor, text, top, protagonist)


@contextmanager
def using(model: str | None) -> Iterator["Predictor"]:
    with _in_use:
        stored = list(TrainedPredictor.objects.all())
        for name in _loaded.keys() - {str(one.file) for one in stored}:
            del _loaded[name]
        yield _load(pick(stored, model))


def _load(trained: TrainedPredictor) -> "Predictor":
    name = str(trained.file)
    if name not in _loaded:
        with open_file(trained):  # For its message, if the file is missing.
            _loaded[name] = load_predictor(Path(trained.file.path))
    _loaded[name] = _loaded.pop(name)
    for oldest in list(_loaded)[:-PREDICTORS_REMEMBERED]:
        del _loaded[oldest]
    return _loaded[name]
