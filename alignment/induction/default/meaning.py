"""Vectors for what each step says and where it stands, in a space that suits its scenario.

scikit-learn has a TF-IDF and a range finder too, but importing either takes 0.6 s, and the whole of
`scriptloom induce` takes about 1.4 s.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from alignment.induction.default.layout import Layout, Subset
from alignment.induction.default.settings import Settings
from alignment.induction.grouping import Problem
from loomcore.language.arrays import TINY, Floats, shares, unit
from loomcore.language.words import folded_words

DIMENSIONS = 128
MAX_WORDS = 600
ROWS_AT_ONCE = 4096
WRITER_SHARE = 0.5
STYLE_FLOOR = 2.0
WORDING_PRIOR_STEPS = 600
"""With fewer steps than this, their matches say too little to change the space much."""
PLACES = np.linspace(0, 1, 10, dtype=np.float32)
PLACE_WIDTH = 0.3
NEIGHBOUR_DECAY = 0.5


def step_meanings(problem: Problem, layout: Layout, sample: Subset, word_weight: float) -> Floats:
    """Joins each step's sentence vector with its words, and takes out its writer's style."""
    return _without_style(_vectors_with_words(problem, sample, word_weight), layout)


def without_wording(meanings: Floats, sample: Subset, matches: Floats) -> Floats:
    """Damps the ways in which steps differ from the steps that they match."""
    sampled = meanings[sample.rows]
    return _damp(meanings, sampled - shares(matches) @ sampled, WORDING_PRIOR_STEPS / len(sampled))


def in_context(meanings: Floats, layout: Layout, settings: Settings) -> Floats:
    """Joins each meaning with its place and neighbours: "get in the car" opens or ends a trip."""
    place = np.exp(-(((layout.place[:, None] - PLACES) / PLACE_WIDTH) ** 2))
    neighbours = (
        settings.neighbours * unit(layout.running_total(meanings, NEIGHBOUR_DECAY, backwards))
        for backwards in (False, True)
    )
    return unit(np.hstack([meanings, settings.place * unit(place), *neighbours]))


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


def _without_style(meanings: Floats, layout: Layout) -> Floats:
    """Damps the ways in which sequences' means differ, which is by writer: "barber", "stylist"."""
    lengths = layout.lengths[:, None].astype(np.float32)
    means = layout.totals(meanings) / lengths
    own = WRITER_SHARE * means[layout.sequence]
    return _damp(meanings - own, means * np.sqrt(lengths), STYLE_FLOOR)


def _vectors_with_words(problem: Problem, sample: Subset, weight: float) -> Floats:
    words = [folded_words(text) for text in problem.texts]
    vocabulary = TfIdf([words[row] for row in sample.rows], MAX_WORDS)
    centre = problem.vectors.mean(axis=0)

    def joined(rows: Sequence[int]) -> Floats:
        bags = vocabulary.bags([words[row] for row in rows])
        return np.hstack([unit(problem.vectors[rows] - centre), weight * bags])

    sampled = joined(sample.rows.tolist())
    mean = sampled.mean(axis=0)
    basis = _main_directions(sampled - mean, DIMENSIONS)
    rows = list(range(len(words)))
    batches = (rows[start : start + ROWS_AT_ONCE] for start in rows[::ROWS_AT_ONCE])
    return unit(np.concatenate([(joined(batch) - mean) @ basis for batch in batches]))


def _main_directions(vectors: Floats, count: int) -> Floats:
    """Columns that span most of the variance (Halko, Martinsson and Tropp's range finder)."""
    noise = np.random.default_rng(0).standard_normal((vectors.shape[1], count), np.float32)
    scatter = vectors.T @ vectors
    basis: Floats = np.linalg.qr(scatter @ (scatter @ noise))[0]
    return basis


def _damp(vectors: Floats, nuisance: Floats, floor: float) -> Floats:
    """Shrinks the directions in which `nuisance` varies by more than `floor` times its mean."""
    variances, directions = np.linalg.eigh(nuisance.T @ nuisance)
    relative = variances.clip(0) / max(variances.mean(), TINY)
    return unit(vectors @ (directions / np.sqrt(relative + floor)))
