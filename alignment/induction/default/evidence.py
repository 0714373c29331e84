"""What is known about steps before there are events: views of each, and ties among them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alignment.induction.default.layout import Layout, Subset, draw_sample
from alignment.induction.default.links import CrowdTies
from alignment.induction.default.matching import Matcher
from alignment.induction.default.meaning import Meanings, in_context, neighbours
from alignment.induction.grouping import Problem
from loomcore.language.arrays import Floats, Indices, floats

NEARNESS_SHARPNESS = 8


@dataclass(frozen=True)
class Steps:
    """Some whole sequences. Every array has a row for each of their steps."""

    layout: Layout
    views: dict[str, Floats]
    """Unit vectors, which are close for steps that are alike in the named way."""
    ties: dict[str, Floats]
    """How strongly each step is drawn to each step of the sample."""
    wordiness: Floats
    """The logarithm of a step's length in words, less that of the usual step."""

    @cached_property
    def tie_totals(self) -> dict[str, Floats]:
        return {name: ties.sum(axis=1, keepdims=True) for name, ties in self.ties.items()}


class Evidence:
    def __init__(self, problem: Problem) -> None:
        self.layout = Layout(problem.lengths)
        self.sample = draw_sample(problem, self.layout)
        self._parts = Meanings(problem, self.layout, self.sample)
        self._meanings = CrowdTies(problem).pull(self._parts.joined)
        self._neighbours = neighbours(self._meanings, self.layout)
        features = in_context(self._meanings, self._neighbours, self.layout)
        self._matcher = Matcher(features, self.sample)
        lengths = np.log1p([len(words) for words in self._parts.words])
        self._wordiness = floats(lengths - lengths.mean())
        self.sampled = self.about(self.sample)

    def about(self, subset: Subset) -> Steps:
        rows, (before, after) = subset.rows, self._neighbours
        matches = self._matcher.matches(subset)
        views = {
            "signature": self._matcher.signatures(subset, matches),
            "meaning": self._meanings[rows],
            "vector": self._parts.centred(rows),
            "words": self._parts.bags(rows),
            "before": before[rows],
            "after": after[rows],
        }
        ties = {"match": matches, "nearness": self._nearness(subset)}
        return Steps(subset.layout, views, ties, self._wordiness[rows])

    def _nearness(self, subset: Subset) -> Floats:
        """Near 1 for other people's steps that mean just the same, and soon near 0."""
        cosines = self._meanings[subset.rows] @ self._meanings[self.sample.rows].T
        cosines -= 1
        cosines *= NEARNESS_SHARPNESS
        np.exp(cosines, out=cosines)
        if subset is self.sample:
            cosines[subset.layout.same_sequence] = 0
        return cosines


def highest(scores: Floats, count: int) -> Indices:
    """For each row, the columns of its highest scores. The earlier column wins a tie."""
    remaining, rows = scores.copy(), np.arange(len(scores))
    columns = []
    for _ in range(min(count, scores.shape[1])):
        columns.append(remaining.argmax(axis=1))
        remaining[rows, columns[-1]] = -np.inf
    return np.stack(columns, axis=1)
