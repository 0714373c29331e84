"""Scoring every system on every fold, whose scenarios the model and the classifiers never see."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations, pairwise
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from nltk.translate.bleu_score import SmoothingFunction, corpus_bleu

from acquisition.corpus.cleaning import name_key
from alignment.induction.pipeline import induce_script
from loomcore.language.encoder import Encoder
from loomcore.language.words import plain
from loomcore.messages.progress import Progress, part_of
from loomcore.messages.refusal import Refusal
from prediction.cleanup.classifiers import Classifiers
from prediction.cleanup.stages import Cleaner, without_repeats
from prediction.formats.step_lists import Examples, Steps, as_records
from prediction.generator.consensus import find_consensus
from prediction.generator.evaluation.crowd_events import CrowdEvents
from prediction.generator.evaluation.folds import Fold
from prediction.generator.folder import read_card, train_generator
from prediction.generator.generator import Generator
from prediction.generator.prompts import with_numbers
from prediction.generator.settings import Training

OUTPUTS = 5
COLUMNS = {
    "BLEU": ("bleu", 1),
    "SD": ("bleu_sd", 1),
    "Coverage": ("coverage", 2),
    "Jointly": ("joint_coverage", 2),
    "Invented": ("invented", 2),
    "Order": ("order_agreement", 2),
    "Diversity": ("diversity", 2),
    "Steps": ("steps", 1),
}

Measures = Mapping[str, float | None]
Scores = dict[str, Measures]
"""The measures of each system, by its name."""


def evaluate_fold(
    fold: Fold, folder: Path, how: Training, samples: int, encoder: Encoder, progress: Progress
) -> Scores:
    """Train into `folder`, or find the model there, and return the scenarios' mean scores."""
    _check_unseen(fold, how.base)
    train_generator(fold.training, folder, how, encoder, part_of(progress, 0, 0.7))
    classifiers = Classifiers.fit(fold.training, encoder)  # The shipped ones have seen DeScript.
    untrained, trained = Generator(how.base, encoder, form=how.form), Generator(folder, encoder)
    scores: list[Scores] = []
    for done, (scenario, crowd) in enumerate(fold.held_out.items()):
        progress(0.7 + 0.3 * done / len(fold.held_out), f"Drafting {scenario}")
        outputs = {
            "nearest": copy_nearest(scenario, fold.training, encoder, how.seed),
            "zero_shot": untrained.sample(scenario, OUTPUTS, seed=how.seed),
        }
        written = trained.sample(scenario, samples, seed=how.seed)
        outputs |= _stages(written, Cleaner(scenario, classifiers, encoder))
        reference = CrowdReference(scenario, crowd, encoder)
        scores.append({system: reference.measure(some) for system, some in outputs.items()})
    return mean_scores(scores)


def _check_unseen(fold: Fold, base: str) -> None:
    learned = set(map(name_key, card.scenarios)) if (card := read_card(Path(base))) else set()
    if seen := next((name for name in fold.held_out if name_key(name) in learned), None):
        raise Refusal(
            f'The model "{base}" was fine-tuned on "{seen}", which fold {fold.name} holds out. '
            f"Start from one that wasn't, such as {Training.base}."
        )


def copy_nearest(scenario: str, training: Examples, encoder: Encoder, seed: int) -> list[Steps]:
    """Draw people's sequences of the training scenario whose name is most like this one."""
    vectors = encoder.encode([plain(name) for name in (scenario, *training)])
    nearest = sorted(list(training.values())[int((vectors[1:] @ vectors[0]).argmax())])
    drawn = random.Random(seed).sample(nearest, min(OUTPUTS, len(nearest)))
    return [tuple(map(plain, steps)) for steps in drawn]


def _stages(written: list[Steps], cleaner: Cleaner) -> Iterator[tuple[str, list[Steps]]]:
    yield "fine_tuned", (outputs := written[:OUTPUTS])
    yield "relevance", (outputs := [cleaner.relevant(steps) for steps in outputs])
    yield "repeats", (outputs := [without_repeats(steps) for steps in outputs])
    yield "sif", [cleaner.in_order(steps) for steps in outputs]
    try:
        yield "default", find_consensus(written, cleaner, OUTPUTS).sequences
    except Refusal:
        yield "default", [()]


def mean_scores(scores: Sequence[Scores]) -> Scores:
    def mean(system: str, measure: str) -> float | None:
        values = [value for one in scores if (value := one[system][measure]) is not None]
        return fmean(values) if values else None

    return {system: {x: mean(system, x) for x in names} for system, names in scores[0].items()}


def summarise(by_fold: Mapping[str, Scores]) -> dict[str, dict[str, Any]]:
    """Return the means over the folds, with BLEU's standard deviation and its value in each."""
    summary = {}
    for system, means in mean_scores(list(by_fold.values())).items():
        bleus = {fold: scores[system]["bleu"] or 0.0 for fold, scores in by_fold.items()}
        spread = stdev(bleus.values()) if len(bleus) > 1 else None
        summary[system] = {**means, "bleu_sd": spread, "bleu_by_fold": bleus}
    return summary


def summary_table(summary: Mapping[str, Mapping[str, Any]]) -> tuple[list[str], list[list[str]]]:
    def cell(value: float | None, digits: int) -> str:
        return "" if value is None else f"{value:.{digits}f}"

    rows = [
        [system, *(cell(scores[measure], digits) for measure, digits in COLUMNS.values())]
        for system, scores in summary.items()
    ]
    return ["System", *COLUMNS], rows


class CrowdReference:
    """The crowd's sequences of a scenario, and the script that they give."""

    def __init__(self, scenario: str, sequences: Sequence[Steps], encoder: Encoder) -> None:
        self._sequences = sequences
        self._events = CrowdEvents(induce_script(as_records(scenario, sequences), encoder), encoder)

    def measure(self, outputs: Sequence[Steps]) -> dict[str, float | None]:
        """Score the outputs. BLEU is out of 100, `steps` is a count, and the others are shares."""
        events = self._events
        found = [events.find(steps) for steps in outputs]
        every = list(chain(*found))
        pairs = (pair for one in found for pair in combinations(dict.fromkeys(one), 2))
        verdicts = [agrees for pair in pairs if (agrees := events.agrees(*pair)) is not None]
        return {
            "bleu": bleu(outputs, self._sequences),
            "coverage": fmean(map(events.coverage, found)),
            "joint_coverage": events.coverage(every),
            "invented": every.count(None) / len(every) if every else None,
            "order_agreement": fmean(verdicts) if verdicts else None,
            "diversity": diversity(outputs),
            "steps": fmean(map(len, outputs)),
        }


def bleu(outputs: Sequence[Steps], references: Sequence[Steps]) -> float:
    """Compute the paper's BLEU: 4-grams of lower-cased words, with the step numbers as tokens."""
    tokens = [with_numbers(steps).split() for steps in references]
    guesses = [with_numbers(steps).split() for steps in outputs]
    smoothing = SmoothingFunction().method1
    return 100 * float(corpus_bleu([tokens] * len(guesses), guesses, smoothing_function=smoothing))


def diversity(outputs: Sequence[Steps]) -> float | None:
    """Return the share of the pairs of neighbouring words that are distinct."""
    pairs = [pair for steps in outputs for step in steps for pair in pairwise(step.lower().split())]
    return len(set(pairs)) / len(pairs) if pairs else None
