"""What each sequence says of each event, as arrays, and the same for each person."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from alignment.script.structure import Description, Script

Values = NDArray[np.float64]
"""A row for each sequence or person. NaN stands where there is nothing to measure."""


def in_natural_order(name: str) -> tuple[str, int, str]:
    """A key that puts "s2" before "s10"."""
    return name.rstrip("0123456789").casefold(), len(name), name


class Observations:
    """Arrays have a row for each sequence and a column for each event.

    `writers` gives sequences that one person wrote the same key. Each other one is a person's own.
    """

    def __init__(self, script: Script, writers: Mapping[str, str]) -> None:
        self.script = script
        self.sequences = sorted(script.sequence_ids, key=in_natural_order)
        numbers: dict[tuple[bool, str], int] = {}
        keys = ((id in writers, writers.get(id, id)) for id in self.sequences)
        self.person = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
        self.people = len(numbers)

    @cached_property
    def steps(self) -> list[list[tuple[Description, int | None]]]:
        """Each sequence's steps in order, with the index of their event."""
        index = {event.id: number for number, event in enumerate(self.script.events)}
        found = defaultdict(list)
        for step, event in self.script.placements():
            found[step.sequence].append((step, index[event.id] if event else None))
        return [sorted(found[id], key=lambda one: one[0].position) for id in self.sequences]

    @cached_property
    def lengths(self) -> NDArray[np.intp]:
        return np.array([len(steps) for steps in self.steps], np.intp)

    @cached_property
    def _ends(self) -> tuple[Values, Values]:
        """The first and the last step that holds each event, counted from 1."""
        index = {event.id: number for number, event in enumerate(self.script.events)}
        first, last = np.full((2, len(self.sequences), len(index)), np.nan)
        for row, steps in enumerate(self.steps):
            for rank, (step, main) in enumerate(steps, start=1):
                for event in (main, index.get(step.also) if step.also else None):
                    if event is not None and main is not None:
                        first[row, event] = min(rank, first[row, event])
                        last[row, event] = rank
        return first, last

    @property
    def rank(self) -> Values:
        """The step at which a sequence first mentions the event, counted from 1."""
        return self._ends[0]

    @cached_property
    def mentioned(self) -> Values:
        return np.isfinite(self.rank).astype(float)

    @cached_property
    def position(self) -> Values:
        """The rank on a scale from 0, the first step, to 1, the last. A lone step is at 0.5."""
        gaps = (self.lengths - 1)[:, None]
        return np.where(gaps > 0, (self.rank - 1) / gaps.clip(1), self.rank / 2)

    @property
    def is_first(self) -> Values:
        return np.where(self.rank == 1, 1.0, 0.0)

    @property
    def is_last(self) -> Values:
        return np.where(self._ends[1] == self.lengths[:, None], 1.0, 0.0)

    def precedes(self, first: NDArray[np.intp], second: NDArray[np.intp]) -> Values:
        """For each pair of events 1 or 0. Two events in one step have no order."""
        gap = self.rank[:, second] - self.rank[:, first]
        return np.where(np.abs(gap) > 0, gap > 0, np.nan)

    @cached_property
    def before(self) -> Values:
        """How many people put one event before another. One person's sequences share a vote."""
        return self.count_before(1 / np.bincount(self.person)[self.person])

    def count_before(self, votes: Values) -> Values:
        """Events by events: the votes of the sequences that put the one before the other."""
        rows = [votes @ (column[:, None] < self.rank) for column in self.rank.T]
        return np.reshape(rows, (len(rows), len(rows)))

    def by_person(self, values: Values) -> Values:
        return means_by(self.person, values, self.people)


def means_by(unit: NDArray[np.intp], values: Values, count: int) -> Values:
    """The mean of each unit's rows, as far as they are known."""
    totals, counts = np.zeros((2, count, values.shape[1]))
    np.add.at(totals, unit, np.nan_to_num(values))
    np.add.at(counts, unit, np.isfinite(values))
    return np.where(counts > 0, totals / counts.clip(1), np.nan)
