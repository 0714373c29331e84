"""Fitting a model to texts, from reading their events on."""

from collections.abc import Sequence
from pathlib import Path

from acquisition.corpus.records import SequenceRecord
from alignment.script.structure import Script
from prediction.narrative.predictors.interface import Predictor, Setup
from prediction.narrative.predictors.registry import fit_predictor
from prediction.narrative.progress import Progress, no_progress, part_of
from prediction.narrative.reading import read_narratives, to_narratives
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import Story


def fit_on_texts(
    model: str,
    stories: Sequence[Story | MappedStory],
    sequences: Sequence[SequenceRecord] = (),
    scripts: Sequence[Script] = (),
    *,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Predictor:
    narratives = to_narratives(stories, sequences, part_of(progress, 0, 0.5))
    return fit_predictor(model, narratives, Setup(part_of(progress, 0.5, 1), seed))


def fit_on_files(
    model: str, paths: Sequence[Path], *, seed: int = 0, progress: Progress = no_progress
) -> Predictor:
    narratives = read_narratives(paths, part_of(progress, 0, 0.5))
    return fit_predictor(model, narratives, Setup(part_of(progress, 0.5, 1), seed))
