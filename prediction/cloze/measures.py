"""The measures of the cloze tests, in which ties favour no model, and their intervals."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from nltk.translate.bleu_score import modified_precision
from numpy.typing import NDArray

from prediction.chains.events import EventArgument, StoryEvent

RESAMPLES = 1_000
TIE = 1e-9
"""Scores this close differ by rounding alone."""
BLEU_ORDERS = range(1, 5)
# Unlike `split_words`, this keeps punctuation marks, which BLEU counts as tokens.
BLEU_TOKEN = re.compile(r"\w+|[^\w\s]")

Numbers = NDArray[np.float64]


class ScoreEstimate(NamedTuple):
    """A measure's value, and its 95% interval from `low` to `high`."""

    value: float
    low: float
    high: float
    questions: int


class AnswerRank(NamedTuple):
    """Where the right answer stands. Ties are taken as if broken at random."""

    ahead: int
    tied: int
    """How many have its score, itself included. It is 0 if the model can't give the answer."""

    def within(self, places: int) -> float:
        return float(np.clip((places - self.ahead) / self.tied, 0, 1)) if self.tied else 0.0

    def rank(self, last: int) -> float:
        return self.ahead + (self.tied + 1) / 2 if self.tied else last


def rank_answer(scores: Numbers, right: int | None) -> AnswerRank:
    if right is None or not np.isfinite(scores[right]):
        return AnswerRank(len(scores), 0)
    lead = scores - scores[right]
    return AnswerRank(int((lead > TIE).sum()), int((abs(lead) <= TIE).sum()))


def partial_credit(guess: StoryEvent, truth: StoryEvent, protagonist: int) -> float:
    """Give a quarter each for the verb and its three arguments, as Pichotta and Mooney do."""

    def name(argument: EventArgument | None) -> object:
        return argument and (argument.entity == protagonist or argument.noun)

    def parts(event: StoryEvent) -> tuple[object, ...]:
        other = event.preposition, name(event.prep_object)
        return event.predicate, name(event.subject), name(event.object), other

    return sum(a == b for a, b in zip(parts(guess), parts(truth), strict=True)) / 4


def mean(totals: Numbers) -> Numbers:
    return totals[..., 1] / totals[..., 0]


class DocumentSums:
    """Sums a measure's marks by document. The first column counts the questions."""

    def __init__(self, measure: Callable[[Numbers], Numbers] = mean) -> None:
        self._measure = measure
        self._sums: dict[int, Any] = defaultdict(int)

    def add(self, document: int, values: float | Sequence[float]) -> None:
        self._sums[document] += np.append(1.0, values)

    def estimate(self, seed: int) -> ScoreEstimate:
        """Estimate the interval by resampling documents, whose questions are not independent."""
        sums, random = np.array(list(self._sums.values())), np.random.default_rng(seed)
        draws = (random.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
        resampled = self._measure(np.array([sums[draw].sum(axis=0) for draw in draws]))
        low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
        return ScoreEstimate(
            float(self._measure(sums.sum(axis=0))), low, high, int(sums[:, 0].sum())
        )


def bleu_counts(guess: str, truth: str) -> list[float]:
    """Count what corpus BLEU needs, in numbers that add up and so can be resampled.

    They are the two lengths, then the matched n-grams of each order, then all that were guessed.
    """
    guessed, wanted = BLEU_TOKEN.findall(guess.lower()), BLEU_TOKEN.findall(truth.lower())
    precisions = [modified_precision([wanted], guessed, order) for order in BLEU_ORDERS]
    matched, told = [x.numerator for x in precisions], [x.denominator for x in precisions]
    return [len(guessed), len(wanted), *matched, *told]


def bleu(totals: Numbers) -> Numbers:
    """Compute BLEU (Papineni et al. 2002) out of 100 from summed counts.

    An order without any match counts a tenth of one, as in NLTK's first method of smoothing.
    """
    guessed, wanted, matched, told = np.split(totals[..., 1:], [1, 2, 6], axis=-1)
    precision = np.log(np.maximum(matched, 0.1) / told).mean(axis=-1)
    brevity = np.minimum(0, 1 - wanted / np.maximum(guessed, 1))[..., 0]
    return np.asarray(100 * np.exp(precision + brevity) * (matched[..., 0] > 0))
