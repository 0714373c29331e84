"""Which steps each event of a working script holds, as arrays over a `StepSpace`."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from acquisition.corpus.records import StepKey
from alignment.decisions.working import WorkingScript
from alignment.induction.grouping import UNASSIGNED
from alignment.questions.space import Dendrogram, StepSpace, concatenate
from alignment.script.constraints import Apart
from alignment.script.structure import Event
from loomcore.language.arrays import Floats, Indices

USUAL_CONFIDENCE = 0.8
"""The confidence of a step whose induction method gave it none."""

Mask = NDArray[np.bool_]


class Membership:
    """A script's events as tables, with a row for each step and a column for each filled event."""

    def __init__(self, working: WorkingScript, space: StepSpace) -> None:
        self.working, self.space = working, space
        self.events = [event for event in working.script.events if event.descriptions]
        self.home = self._homes(self.events)
        self.members = _one_hot(self.home, len(self.events))
        self.sizes: Floats = self.members.sum(axis=0)
        self.placed = self._mask(working.decisions.group_of)
        """The steps that a decision binds to their event."""
        self.left_out = self._mask(working.decisions.left_out)

    def steps_of(self, event: int) -> Indices:
        return np.flatnonzero((self.home == event) & ~self.left_out)

    @cached_property
    def barred(self) -> Mask:
        """Whether a decision keeps a step apart from some step of an event."""
        barred = np.zeros((len(self.home), len(self.events) + 1), bool)
        for apart in (one for one in self.working.constraints if isinstance(one, Apart)):
            left, right = self._rows(apart.left), self._rows(apart.right)
            barred[left[:, None], self.home[right]] = barred[right[:, None], self.home[left]] = True
        return barred[:, :UNASSIGNED]

    @cached_property
    def chances(self) -> Floats:
        """The induction method's probability of each step for each event.

        Where an induced event's steps have been moved, its probabilities follow them.
        """
        base = self.working.base
        columns = {event.id: column for column, event in enumerate(base.events)}
        chances = np.zeros((len(self.home), len(columns)), np.float32)
        for step, event in base.placements():
            row = self.space.rows[step.key]
            for other in (other for other in step.runners_up if other.event in columns):
                chances[row, columns[other.event]] = other.probability
            if event:
                sure = USUAL_CONFIDENCE if step.confidence is None else step.confidence
                chances[row, columns[event.id]] = sure
        went_to = _one_hot(self._homes(base.events), len(columns)).T @ self.members
        return np.asarray(chances @ (went_to / went_to.sum(axis=1, keepdims=True).clip(1)))

    @cached_property
    def groups(self) -> Dendrogram:
        """The groups that may move: any cluster of an event's undecided steps, or a whole event."""
        events = range(UNASSIGNED, len(self.events))
        return concatenate([self._groups_in(event) for event in events])

    def _groups_in(self, event: int) -> Dendrogram:
        rows = self.steps_of(event)
        free = self.space.dendrogram(rows[~self.placed[rows]])
        if event == UNASSIGNED or len(rows) in free.sizes:
            return free
        lined_up = np.r_[free.rows, rows[self.placed[rows]]]
        return Dendrogram(lined_up, np.r_[free.starts, 0], np.r_[free.stops, len(rows)])

    def _homes(self, events: Iterable[Event]) -> Indices:
        homes = np.full(len(self.space.keys), UNASSIGNED)
        for column, event in enumerate(events):
            homes[self._rows(step.key for step in event.descriptions)] = column
        return homes

    def _mask(self, steps: Iterable[StepKey]) -> Mask:
        mask = np.zeros(len(self.home), bool)
        mask[self._rows(steps)] = True
        return mask

    def _rows(self, steps: Iterable[StepKey]) -> Indices:
        rows = self.space.rows
        return np.array([rows[step] for step in steps if step in rows], np.intp)


def _one_hot(columns: Indices, width: int) -> Floats:
    return np.asarray(columns[:, None] == np.arange(width), np.float32)
