"""What each sequence says of each event, as arrays, and the same for each person."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from alignment.script.structure import Description, Script

Values = NDArray[np.float64]
"""A row for each sequence or person. NaN stands where there is nothing to measure."""
NUMBER = re.compile(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)")


def in_natural_order(name: str) -> tuple[list[str | float], str]:
    """A key that puts "s2" before "s10", and "5-9" before "10-14"."""
    parts = NUMBER.split(name.casefold())
    return [float(part) if index % 2 else part for index, part in enumerate(parts)], name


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
        return self.before_among(np.ones(len(self.sequences), bool))

    def before_among(self, chosen: NDArray[np.bool_]) -> Values:
        """Events by events: how many writers of these sequences put the one before the other.

        A person's sequences that order the two share one vote.
        """
        rank, theirs = self.rank[chosen], _membership(self.person[chosen], self.people)
        rows = []
        for column in rank.T[:, :, None]:
            forwards, backwards = theirs @ (column < rank), theirs @ (column > rank)
            rows.append((forwards / (forwards + backwards).clip(1)).sum(axis=0))
        return np.reshape(rows, (len(rows), len(rows))).round(9)

    def by_person(self, values: Values) -> Values:
        return means_by(self.person, values, self.people)


def means_by(unit: NDArray[np.intp], values: Values, count: int) -> Values:
    """The mean of each unit's rows, as far as they are known."""
    theirs = _membership(unit, count)
    totals, counts = theirs @ np.nan_to_num(values), theirs @ np.isfinite(values)
    return np.where(counts > 0, totals / counts.clip(1), np.nan)


def _membership(unit: NDArray[np.intp], count: int) -> sparse.csr_array:
    rows = np.arange(len(unit))
    return sparse.csr_array((np.ones(len(unit)), (unit, rows)), shape=(count, len(unit)))
