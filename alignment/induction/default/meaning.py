"""Vectors for what each step says and where it stands, in a space that suits its scenario.

scikit-learn has a TF-IDF and a range finder too, but importing either takes 0.6 s, and the whole of
`scriptloom induce` takes about a second.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from alignment.induction.default.layout import Layout, Subset
from alignment.induction.grouping import Problem
from loomcore.language.arrays import TINY, Floats, Indices, floats, unit
from loomcore.language.words import folded_words

DIMENSIONS = 128
MAX_WORDS = 600
ROWS_AT_ONCE = 4096
WORD_WEIGHT, PLACE_WEIGHT, NEIGHBOUR_WEIGHT = 0.4, 0.5, 0.45
"""The weights beside a step's sentence vector."""
STYLE_FLOOR = 2.0
PLACES = np.linspace(0, 1, 10, dtype=np.float32)
PLACE_WIDTH = 0.3
NEIGHBOUR_DECAY = 0.5


class Meanings:
    """Each step's sentence vector and words, apart and joined."""

    def __init__(self, problem: Problem, layout: Layout, sample: Subset) -> None:
        self.words = [folded_words(text) for text in problem.texts]
        self._vocabulary = TfIdf([self.words[row] for row in sample.rows], MAX_WORDS)
        self._vectors, self._centre = problem.vectors, _centre(problem.vectors)
        self.joined = _without_style(self._reduced(sample), layout)

    def centred(self, rows: Indices) -> Floats:
        return unit(self._vectors[rows] - self._centre)

    def bags(self, rows: Indices) -> Floats:
        return self._vocabulary.bags([self.words[row] for row in rows.tolist()])

    def _reduced(self, sample: Subset) -> Floats:
        def joined(rows: Indices) -> Floats:
            return np.hstack([self.centred(rows), WORD_WEIGHT * self.bags(rows)])

        sampled = joined(sample.rows)
        mean = _centre(sampled)
        basis = _main_directions(sampled - mean, DIMENSIONS)
        batches = np.array_split(np.arange(len(self.words)), len(self.words) // ROWS_AT_ONCE + 1)
        return unit(np.concatenate([(joined(batch) - mean) @ basis for batch in batches]))


def neighbours(meanings: Floats, layout: Layout) -> list[Floats]:
    """What the steps before each step mean, and those after it. The nearest count most."""
    return [unit(side) for side in layout.around(meanings, NEIGHBOUR_DECAY)]


def in_context(meanings: Floats, sides: Sequence[Floats], layout: Layout) -> Floats:
    """Joins each meaning with its place and neighbours: "get in the car" opens or ends a trip."""
    place = unit(np.exp(-(((layout.place[:, None] - PLACES) / PLACE_WIDTH) ** 2)))
    weighted = (NEIGHBOUR_WEIGHT * side for side in sides)
    return unit(np.hstack([meanings, PLACE_WEIGHT * place, *weighted]))


class TfIdf:
    """Bags of the commonest words that several steps use, with the rarer ones weighing more.

    A word's weight is the root of its IDF, which scikit-learn's vectoriser doesn't offer.
    """

    def __init__(self, steps: Sequence[Sequence[str]], max_words: int) -> None:
        counts = Counter(word for words in steps for word in dict.fromkeys(words))
        shared = [(word, count) for word, count in counts.most_common(max_words) if count > 1]
        self._columns = {word: column for column, (word, _) in enumerate(shared)}
        self._weights = np.sqrt(np.log([len(steps) / count for _, count in shared]), dtype="f4")

    def bags(self, steps: Sequence[Sequence[str]]) -> Floats:
        cells = [
            row * len(self._columns) + self._columns[word]
            for row, words in enumerate(steps)
            for word in words
            if word in self._columns
        ]
        bags = np.zeros((len(steps), len(self._columns)), np.float32)
        bags.flat[cells] = 1
        return unit(bags * self._weights)


def _centre(vectors: Floats) -> Floats:
    """Just short of the mean, so that steps which all say the same still point the same way."""
    return floats(vectors.sum(axis=0) / (len(vectors) + 1))


def _without_style(meanings: Floats, layout: Layout) -> Floats:
    """Damps the ways in which sequences' means differ, which is by writer: "barber", "stylist"."""
    lengths = layout.lengths[:, None].astype(np.float32)
    means = layout.by_sequence.totals(meanings) / lengths
    variances, directions = np.linalg.eigh((means * lengths).T @ means)
    relative = variances.clip(0) / max(variances.mean(), TINY)
    damping = directions / np.sqrt(relative + STYLE_FLOOR)
    return unit(meanings @ damping)


def _main_directions(vectors: Floats, count: int) -> Floats:
    """Columns that span most of the variance (Halko, Martinsson and Tropp's range finder)."""
    noise = np.random.default_rng(0).standard_normal((vectors.shape[1], count), np.float32)
    scatter = vectors.T @ vectors
    basis: Floats = np.linalg.qr(scatter @ (scatter @ noise))[0]
    return basis
