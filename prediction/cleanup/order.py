"""The order classifier, which tells which of two steps comes first in a scenario.

It is a logistic model of the difference between the two steps' features: their words, their verb,
and their vectors less the scenario's topic.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from loomcore.language.arrays import Floats, floats
from loomcore.language.encoder import Encoder
from loomcore.language.words import DETERMINERS, PREPOSITIONS, VERB_OPENERS, plain
from prediction.formats.step_lists import Examples

WORD_SLOTS = 2**15
WORD_WEIGHT = 2.0
STEPS_FOR_UNIT_PENALTY = 250
MAX_GAP = 15
"""Pairs further apart teach nothing more, and would grow with the square of a long list."""


class OrderClassifier(NamedTuple):
    vector_weights: Floats
    word_weights: Floats

    @classmethod
    def fit(cls, examples: Examples, encoder: Encoder) -> Self:
        from scipy.optimize import minimize
        from scipy.special import expit

        texts = {name: [t for steps in one for t in steps] for name, one in examples.items()}
        vectors = np.vstack([_without_topic(*item, encoder) for item in texts.items()])
        words = _words([text for some in texts.values() for text in some])
        later_less_earlier = _pairs([len(steps) for one in examples.values() for steps in one])
        width, penalty = vectors.shape[1], max(len(vectors) / STEPS_FOR_UNIT_PENALTY, 10)

        # scikit-learn's LogisticRegression finds the same weights, but needs a row for each pair.
        # On ten of DeScript's scenarios that took three times as long and eleven times the memory.
        def loss(values: Floats) -> tuple[float, Floats]:
            weights = floats(values)
            odds = later_less_earlier @ (vectors @ weights[:width] + words @ weights[width:])
            pull = later_less_earlier.T @ -expit(-odds)
            cost = np.logaddexp(0, -odds).sum(dtype=float) + penalty / 2 * values @ values
            return cost, np.concatenate([pull @ vectors, words.T @ pull]) + penalty * values

        start = np.zeros(width + WORD_SLOTS)
        best = floats(minimize(loss, start, jac=True, method="L-BFGS-B").x)
        return cls(best[:width], best[width:])

    def log_odds(self, scenario: str, steps: Sequence[str], encoder: Encoder) -> Floats:
        """Return the log odds that the row's step comes before the column's."""
        lateness = _without_topic(scenario, steps, encoder) @ self.vector_weights
        lateness += _words(steps) @ self.word_weights
        return floats(lateness - lateness[:, None])


def _without_topic(scenario: str, steps: Sequence[str], encoder: Encoder) -> Floats:
    vectors = encoder.encode([plain(text) for text in (scenario, *steps)])
    return floats(vectors[1:] - np.outer(vectors[1:] @ vectors[0], vectors[0]))


def _words(steps: Sequence[str]) -> sparse.csr_array:
    """Return the steps' word features. They are hashed, so that the weights hold nobody's text."""
    rows = [{zlib.crc32(cue.encode()) % WORD_SLOTS for cue in _cues(text)} for text in steps]
    sizes = [len(row) for row in rows]
    values = floats(np.repeat(WORD_WEIGHT / np.sqrt(sizes), sizes))
    columns = [column for row in rows for column in sorted(row)]
    return sparse.csr_array((values, columns, np.cumsum([0, *sizes])), (len(rows), WORD_SLOTS))


def _cues(step: str) -> Iterator[str]:
    # Unlike `split_words`, this keeps "don't" whole. The shipped weights depend on it.
    words = re.findall(r"[\w']+", step.casefold())
    verb = next((word for word in words if word not in VERB_OPENERS | DETERMINERS), "")
    particle = next((word for word in words[1:] if word in PREPOSITIONS), "")
    yield from (*words, f"{verb} *", f"{verb} * {particle}")


def _pairs(lengths: Sequence[int]) -> sparse.csr_array:
    """Make a row for each two steps of one sequence, with -1 at the earlier and 1 at the later."""
    ends = np.cumsum(lengths).tolist()
    spans = (range(end - length, end) for end, length in zip(ends, lengths, strict=True))
    rows = [
        x for span in spans for a, b in combinations(span, 2) if b - a <= MAX_GAP for x in (a, b)
    ]
    signs = floats(np.tile([-1, 1], len(rows) // 2))
    return sparse.csr_array((signs, rows, range(0, len(rows) + 1, 2)), (len(rows) // 2, ends[-1]))
