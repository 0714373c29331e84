"""Predicting with the project's predictors, which each process keeps loaded, and texts to try."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from acquisition.models import Step
from acquisition.services.scenarios import crowd_sequences
from prediction.models import TrainedPredictor
from prediction.predictors.registry import SCHEMA_MODEL, load_predictor
from prediction.queries.forecast import Forecast, forecast
from prediction.queries.typed_text import (
    DEFAULT_TOP,
    GAP,
    MAX_LENGTH,
    SENTENCE_BREAK,
    check_text,
    check_top,
)
from prediction.services.predictors import open_file, pick_predictor
from textmapping.services.stories import included_stories
from textmapping.stories.english import foreign_language

if TYPE_CHECKING:
    from prediction.predictors.interface import Predictor
    from prediction.schemas.schema import Schema

PREDICTORS_REMEMBERED = 3
EXAMPLES_TO_DRAW_FROM = 200
SENTENCES_BEFORE = 2
SENTENCES_AFTER = 2


@dataclass
class LoadedPredictor:
    predictor: "Predictor"

    @cached_property
    def schemas(self) -> list["Schema"]:
        from prediction.predictors.typed_chains import TypedChains
        from prediction.schemas.induction import induce_schemas

        assert isinstance(self.predictor, TypedChains)
        return induce_schemas(self.predictor)


# By file name, the last used last. Only a stored row leads here, so a deleted one is never served.
_loaded: dict[str, LoadedPredictor] = {}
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
def _using(model: str | None) -> Iterator[LoadedPredictor]:
    with _in_use:
        stored = list(TrainedPredictor.objects.all())
        for name in _loaded.keys() - {str(one.file) for one in stored}:
            del _loaded[name]
        name = str((trained := pick_predictor(stored, model)).file)
        _loaded[name] = _loaded.pop(name) if name in _loaded else _load(trained)
        for oldest in list(_loaded)[:-PREDICTORS_REMEMBERED]:
            del _loaded[oldest]
        yield _loaded[name]


def _load(trained: TrainedPredictor) -> LoadedPredictor:
    with open_file(trained):  # For its message, if the file is missing.
        return LoadedPredictor(load_predictor(Path(trained.file.path)))


def example_text(*, with_gap: bool) -> str:
    """Draw the start of one of the project's stories or, where there is none, of a sequence."""
    stories = included_stories().order_by("-id").values_list("text", flat=True)
    sequences = crowd_sequences().values_list("id", flat=True)
    if texts := [x for x in stories[:EXAMPLES_TO_DRAW_FROM] if not foreign_language(x)]:
        parts, joint = SENTENCE_BREAK.split(" ".join(random.choice(texts).split())), " "
    elif ids := sequences[:EXAMPLES_TO_DRAW_FROM]:
        steps = Step.objects.filter(sequence=random.choice(ids))
        parts, joint = list(steps.values_list("text", flat=True)), "\n"
        if foreign_language(joint.join(parts)):
            return ""
    else:
        return ""
    return joint.join(_around_gap(parts) if with_gap else parts[:SENTENCES_BEFORE])[:MAX_LENGTH]


def _around_gap(parts: list[str]) -> list[str]:
    """Put a gap in. In a short text it comes earlier, so that something still follows it."""
    at = max(min(SENTENCES_BEFORE, len(parts) - 2), 1)
    return [*parts[:at], GAP, *(parts[at + 1 :][:SENTENCES_AFTER] or parts[at:])]
