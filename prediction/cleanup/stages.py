"""The three stages of the clean-up, which drop stray steps, drop repeats and mend the order."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from alignment.script.precedence import Precedence
from loomcore.language.arrays import Floats
from loomcore.language.encoder import Encoder
from loomcore.language.words import DETERMINERS, folded_words
from loomcore.messages.refusal import unknown
from prediction.cleanup.classifiers import Classifiers
from prediction.formats.step_lists import Steps

STAGES = ("relevance", "repeats", "order")
MIN_RELEVANCE = 0.35
"""It is below a half, as most written steps do belong, and some ("pay") fit many scenarios."""
TRUST_IN_WRITTEN_ORDER = 0.5
"""The log odds that the classifier must reach to turn two steps round."""


@dataclass(frozen=True)
class Cleaner:
    scenario: str
    classifiers: Classifiers
    encoder: Encoder

    def clean(self, steps: Steps, stages: Sequence[str] = STAGES) -> Steps:
        if strange := set(stages) - set(STAGES):
            raise unknown("stage", min(strange), STAGES)
        if "relevance" in stages:
            steps = self.relevant(steps)
        if "repeats" in stages:
            steps = without_repeats(steps)
        return self.in_order(steps) if "order" in stages else steps

    def relevant(self, steps: Steps, least: float = MIN_RELEVANCE) -> Steps:
        chances = self.relevances(steps)
        return tuple(step for step, chance in zip(steps, chances, strict=True) if chance >= least)

    def in_order(self, steps: Steps) -> Steps:
        places, odds = np.arange(len(steps)), self.order_odds(steps)
        order = topological_order(odds + TRUST_IN_WRITTEN_ORDER * np.sign(places - places[:, None]))
        return tuple(steps[index] for index in order)

    def relevances(self, steps: Sequence[str]) -> Floats:
        return self.classifiers.relevance.probabilities(self.scenario, steps, self.encoder)

    def order_odds(self, steps: Sequence[str]) -> Floats:
        return self.classifiers.order.log_odds(self.scenario, steps, self.encoder)


def without_repeats(steps: Sequence[str]) -> Steps:
    """Keep the first of the steps that differ only in case, punctuation or words such as "the"."""
    firsts: dict[tuple[str, ...], str] = {}
    for step in steps:
        words = folded_words(step)
        firsts.setdefault(tuple(word for word in words if word not in DETERMINERS) or (step,), step)
    return tuple(firsts.values())


def topological_order(log_odds: Floats) -> list[int]:
    """Order the steps by their surest pairs first, skipping each pair that would close a cycle."""
    order, odds = Precedence(len(log_odds)), log_odds.tolist()
    for a, b in sorted(combinations(range(len(odds)), 2), key=lambda x: -abs(odds[x[0]][x[1]])):
        order.add(*((a, b) if odds[a][b] >= 0 else (b, a)))
    return order.sorted_by(range(len(odds)))
