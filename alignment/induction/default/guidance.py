"""Hints from reviewers' decisions for the clustering, so that they also reach similar steps."""

from collections.abc import Iterable

import numpy as np

from acquisition.corpus.records import StepKey
from alignment.induction.default.layout import Subset
from alignment.induction.grouping import Problem
from alignment.script.consistency import blocks, steps_left_out, steps_needing_events
from alignment.script.constraints import Apart, Before, Unordered
from loomcore.language.arrays import Floats, Indices


class Guidance:
    """The hints about the sample's steps, by row. `apply` enforces the decisions afterwards."""

    def __init__(self, problem: Problem, sample: Subset) -> None:
        self._constraints = problem.constraints
        keys = list(problem.rows)
        self._row_of = {keys[row]: index for index, row in enumerate(sample.rows.tolist())}
        self.placed = self._rows(steps_needing_events(problem.constraints))
        self.left_out = self._rows(steps_left_out(problem.constraints))

    def starting_clusters(self) -> Indices:
        """For each step, the first of the steps that must stand with it."""
        first = np.arange(len(self._row_of))
        for block in set(blocks(self._constraints).values()):
            rows = self._rows(block)
            first[rows] = rows[:1]
        return first

    def forbidding(self, penalties: Floats) -> Floats:
        """Makes the penalties infinite, in place, between steps that must not share an event."""
        penalties[self.left_out] = penalties[:, self.left_out] = np.inf
        for constraint in self._constraints:
            match constraint:
                case Apart():
                    left, right = self._rows(constraint.left), self._rows(constraint.right)
                case Before() | Unordered():
                    left, right = self._rows([constraint.first]), self._rows([constraint.second])
                case _:
                    continue
            penalties[np.ix_(left, right)] = penalties[np.ix_(right, left)] = np.inf
        return penalties

    def _rows(self, steps: Iterable[StepKey]) -> Indices:
        return np.array(sorted(self._row_of[s] for s in steps if s in self._row_of), np.intp)
