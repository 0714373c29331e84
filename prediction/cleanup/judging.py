"""The classifiers as a campaign's judge, while a scenario has too few answers to compare.

With more, comparing does better: see benchmarks/generation_checks.py. The thresholds were chosen
on every other DeScript scenario, with classifiers that were fitted on the rest.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from acquisition.quality.flags import Flag, Judge
from loomcore.language.encoder import Encoder
from loomcore.messages.refusal import Refusal
from prediction.cleanup.classifiers import SHIPPED, Classifiers
from prediction.cleanup.stages import Cleaner

MIN_MEAN_RELEVANCE = 0.46
MIN_ORDER_EVIDENCE = -0.7


def early_judge(scenario: str, encoder: Encoder) -> Judge | None:
    """Return the judge, or None if the encoder is not the classifiers', as for another language."""
    try:
        return partial(judge_steps, Cleaner(scenario, Classifiers.load(SHIPPED, encoder), encoder))
    except Refusal:
        return None


def judge_steps(cleaner: Cleaner, steps: Sequence[str]) -> Flag | None:
    if mean_relevance(cleaner, steps) < MIN_MEAN_RELEVANCE:
        return Flag("off topic", "Its steps have little to do with the scenario's name.", 2)
    if order_evidence(cleaner, steps) < MIN_ORDER_EVIDENCE:
        return Flag("odd order", "In other scenarios, such steps come in a different order.", 1)
    return None


def mean_relevance(cleaner: Cleaner, steps: Sequence[str]) -> float:
    return float(cleaner.relevances(steps).mean())


def order_evidence(cleaner: Cleaner, steps: Sequence[str]) -> float:
    """Score the steps' order. Above 0, the classifier finds it likelier than a coin would."""
    forwards = cleaner.order_odds(steps)[np.triu_indices(len(steps), 1)]
    return float((np.log(2) - np.logaddexp(0, -forwards)).sum() / len(steps))
