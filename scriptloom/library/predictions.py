"""Training predictors and predicting events, with no stored project."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from acquisition.corpus.records import SequenceRecord
from alignment.script.structure import Script
from loomcore.messages.refusal import Place, Refusal
from prediction.predictors import registry
from prediction.predictors.interface import Predictor
from prediction.predictors.registry import DEFAULT_MODEL
from prediction.predictors.trainer import Trainer
from prediction.queries.forecast import Forecast, forecast
from prediction.queries.typed_text import DEFAULT_TOP
from scriptloom.library.scripts import FilePath, as_record
from textmapping.formats.reading import check_story
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import StoryRecord

Text = str | StoryRecord | MappedStory | SequenceRecord | Sequence[str] | Script


def train_predictor(
    texts: Iterable[Text], model: str = DEFAULT_MODEL, *, seed: int = 0
) -> Predictor:
    """Fit a model to stories and sequences. `script_hmm` takes scripts among them too.

    A string is a story, and a list of strings is a sequence. What `read_stories`, `map_stories`
    and `read_sequences` return works too, in any mix.
    """
    if isinstance(texts, str | Script) or not isinstance(texts, Iterable):
        raise Refusal("Give a list of stories or sequences. `read_stories` reads them from files.")
    given = [_checked(text, number) for number, text in enumerate(texts, start=1)]
    return Trainer(model, [one for one in given if isinstance(one, Script)], seed).fit_texts(
        [one for one in given if isinstance(one, StoryRecord | MappedStory)],
        [one for one in given if isinstance(one, SequenceRecord)],
    )


def predict(
    text: str, predictor: Predictor, *, top: int = DEFAULT_TOP, protagonist: str | None = None
) -> Forecast:
    """Rank the likely events where the text has `___`, or else after its end, with evidence."""
    if not isinstance(text, str) or not isinstance(predictor, Predictor):
        raise Refusal("Give a string, and then what `train_predictor` or `load_predictor` gave.")
    return forecast(predictor, text, top, protagonist)


def save_predictor(predictor: Predictor, path: FilePath) -> Path:
    return predictor.save(Path(path))


def load_predictor(path: FilePath) -> Predictor:
    return registry.load_predictor(Path(path))


def _checked(text: Any, number: int) -> StoryRecord | MappedStory | SequenceRecord | Script:
    if isinstance(text, Script):
        return text
    if not isinstance(text, str | StoryRecord | MappedStory):
        return as_record(text, "scenario", number)
    given = StoryRecord(str(number), text) if isinstance(text, str) else text
    story = given.story if isinstance(given, MappedStory) else given
    check_story(story, Place(f"Story {story.id}"))
    return given
