"""Measuring how well a few written sequences match those of one scenario's crowd."""

from collections.abc import Sequence
from itertools import chain, combinations, pairwise
from statistics import fmean

from nltk.translate.bleu_score import SmoothingFunction, corpus_bleu

from alignment.induction.pipeline import induce_script
from loomcore.language.encoder import Encoder
from prediction.formats.step_lists import Steps, as_records
from prediction.generator.comparison import CrowdEvents
from prediction.generator.prompts import with_numbers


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
