"""Where each step stands in its sequence, and the sample of sequences that forms the events."""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from alignment.induction.default.groups import Groups, rows_by_value
from alignment.induction.grouping import Problem
from loomcore.language.arrays import Floats, Indices

SAMPLE_STEPS = 2000


@dataclass(frozen=True)
class Layout:
    """The lengths of some sequences. Its arrays have a row for each step, in sequence order."""

    lengths: Indices

    @cached_property
    def starts(self) -> Indices:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def sequence(self) -> Indices:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def steps_before(self) -> Indices:
        return np.arange(len(self.sequence)) - self.starts[self.sequence]

    @cached_property
    def steps_after(self) -> Indices:
        return self.lengths[self.sequence] - 1 - self.steps_before

    @cached_property
    def place(self) -> Floats:
        """How far into its sequence each step stands, from 0 at the start to 1 at the end."""
        return ((self.steps_before + 0.5) / self.lengths[self.sequence]).astype(np.float32)

    @cached_property
    def same_sequence(self) -> NDArray[np.bool_]:
        return np.equal.outer(self.sequence, self.sequence)

    @cached_property
    def by_sequence(self) -> Groups:
        return Groups(self.sequence)

    @cached_property
    def _columns(self) -> list[list[Indices]]:
        """The rows of all first steps, all second steps, and so on. Then the same from the last."""
        return [rows_by_value(self.steps_before), rows_by_value(self.steps_after)]

    def running_total(self, values: Floats, decay: float = 1, backwards: bool = False) -> Floats:
        """For each step, the decaying sum of the rows before it in its sequence, or after it."""
        totals = np.zeros_like(values)
        for rows in self._columns[backwards][1:]:
            previous = rows + 1 if backwards else rows - 1
            totals[rows] = values[previous] + decay * totals[previous]
        return totals

    def around(self, values: Floats, decay: float = 1) -> tuple[Floats, Floats]:
        """The running totals before each step and after it."""
        return self.running_total(values, decay), self.running_total(values, decay, backwards=True)

    def subset(self, sequences: Indices) -> "Subset":
        rows = np.flatnonzero(np.isin(self.sequence, sequences))
        return Subset(rows, Layout(self.lengths[np.sort(sequences)]))

    def subsets(self, size: int, without: "Subset") -> Iterator["Subset"]:
        """Cuts the other sequences into runs of about `size` steps each."""
        others = np.setdiff1d(np.arange(len(self.lengths)), self.sequence[without.rows])
        run = np.cumsum(self.lengths[others]) // size
        for number in np.unique(run):
            yield self.subset(others[run == number])


@dataclass(frozen=True)
class Subset:
    """Some of the sequences: their steps' rows in the whole, and their own layout."""

    rows: Indices
    layout: Layout


def draw_sample(problem: Problem, layout: Layout) -> Subset:
    """Draws the sequences that form the events. Every other step is only compared with these.

    A usual scenario is drawn whole. Lots go by wording, so new sequences change a sample little.
    """
    copies: Counter[str] = Counter()
    lots = []
    for sequence in problem.sequences:
        wording = "\n".join(step.text for step in sequence.steps)
        copies[wording] += 1
        lots.append(zlib.crc32(f"{copies[wording]} {wording}".encode(errors="replace")))
    drawn = np.argsort(lots, kind="stable")
    fitting = np.searchsorted(np.cumsum(layout.lengths[drawn]), SAMPLE_STEPS, side="right")
    return layout.subset(drawn[: max(2, fitting)])
