"""Hints from reviewers' decisions for the clustering, so that they also reach similar steps."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from acquisition.corpus.records import StepKey
from alignment.induction.default.layout import Subset
from alignment.induction.grouping import Problem
from alignment.script.consistency import blocks, steps_left_out, steps_needing_events
from alignment.script.constraints import Apart, Before, Unordered
from loomcore.language.arrays import Indices


class Guidance:
    """The hints about the sample's steps, by row. `apply` enforces the decisions afterwards."""

    def __init__(self, problem: Problem, sample: Subset) -> None:
        self._constraints = problem.constraints
        keys = list(problem.rows)
        self._row_of = {keys[row]: index for index, row in enumerate(sample.rows.tolist())}
        self.placed = self._rows(steps_needing_events(problem.constraints))
        self.left_out = self._rows(steps_left_out(problem.constraints))
        self.decided = np.r_[self.placed, self.left_out]

    def starting_clusters(self) -> Indices:
        """For each step, the first of the steps that must stand with it."""
        first = np.arange(len(self._row_of))
        for block in set(blocks(self._constraints).values()):
            rows = self._rows(block)
            first[rows] = rows[:1]
        return first

    def barred(self) -> NDArray[np.bool_]:
        """Whether two steps must not share an event."""
        barred = np.zeros((len(self._row_of),) * 2, bool)
        barred[self.left_out] = barred[:, self.left_out] = True
        for constraint in self._constraints:
            match constraint:
                case Apart():
                    left, right = self._rows(constraint.left), self._rows(constraint.right)
                case Before() | Unordered():
                    left, right = self._rows([constraint.first]), self._rows([constraint.second])
                case _:
                    continue
            barred[np.ix_(left, right)] = barred[np.ix_(right, left)] = True
        return barred

    def _rows(self, steps: Iterable[StepKey]) -> Indices:
        return np.array(sorted(self._row_of[s] for s in steps if s in self._row_of), np.intp)
