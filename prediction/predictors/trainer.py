"""Training a predictor from texts or files: reading their events, then fitting the model."""

from collections.abc import Sequence
from pathlib import Path

from acquisition.corpus.records import SequenceRecord
from alignment.script.structure import Script
from loomcore.messages.progress import Progress, no_progress, part_of
from prediction.formats.reading import read_narratives, to_narratives
from prediction.predictors.interface import Predictor, Setup
from prediction.predictors.registry import PREDICTORS, check_model, fit_predictor
from textmapping.stories.english import english_only
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import StoryRecord


class Trainer:
    """Trains the named model. Only the script HMM takes `scripts`, and then it needs no texts."""

    def __init__(
        self,
        model: str,
        scripts: Sequence[Script] = (),
        seed: int = 0,
        progress: Progress = no_progress,
    ) -> None:
        check_model(model, with_scripts=bool(scripts))
        scripts = english_only("Training", scripts)
        self._model = model
        share_of_reading = 0.1 if PREDICTORS[model].neural else 0.5
        self._reading = part_of(progress, 0, share_of_reading)
        self._setup = Setup(part_of(progress, share_of_reading, 1), seed, scripts=scripts)

    def fit_texts(
        self, stories: Sequence[StoryRecord | MappedStory], sequences: Sequence[SequenceRecord]
    ) -> Predictor:
        needs_texts = stories or sequences or not self._setup.scripts
        narratives = to_narratives(stories, sequences, self._reading) if needs_texts else []
        return fit_predictor(self._model, narratives, self._setup)

    def fit_files(self, paths: Sequence[Path]) -> Predictor:
        narratives = read_narratives(paths, self._reading) if paths else []
        return fit_predictor(self._model, narratives, self._setup)
