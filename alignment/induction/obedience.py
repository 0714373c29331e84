"""Moving as few steps as possible so that a grouping obeys the reviewers' decisions."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import count

import numpy as np

from acquisition.corpus.records import StepKey
from alignment.induction.grouping import UNASSIGNED, Grouping, Problem
from alignment.script.consistency import (
    blocks,
    order_can_hold,
    steps_left_out,
    steps_needing_events,
    steps_of,
)
from alignment.script.constraints import Apart, Before, Constraint, Unordered
from loomcore.language.arrays import Indices

Block = frozenset[StepKey]
MIN_PROBABILITY_FOR_SECOND_CHOICE = 0.1


def obey(problem: Problem, grouping: Grouping) -> Indices:
    """Each block of joined steps takes the first group it prefers that breaks nothing.

    Blocks that are yet to be placed count as events of their own, so a new group always works.
    """
    groups = grouping.groups.copy()
    groups[[problem.rows[step] for step in steps_left_out(problem.constraints)]] = UNASSIGNED
    needing_events = steps_needing_events(problem.constraints)
    seating = _Seating(problem.constraints)
    width = 0 if grouping.probabilities is None else grouping.probabilities.shape[1]
    new_groups = count(max(width, grouping.groups.max() + 1))
    rows = {block: sorted(problem.rows[step] for step in block) for block in seating.blocks}
    for block in sorted(rows, key=lambda block: _priority(rows[block], grouping)):
        wishes = _wishes(rows[block], grouping)
        seat = next((group for group in wishes if seating.seat(block, group)), UNASSIGNED)
        groups[rows[block]] = next(new_groups) if seat < 0 and block & needing_events else seat
        if seat < 0 and not block & needing_events:
            seating.leave_out(block)
    return groups


class _Seating:
    def __init__(self, constraints: Sequence[Constraint]) -> None:
        block_of = blocks(constraints)
        self.blocks = set(block_of.values())
        self._event_of: dict[StepKey, Hashable] = dict(block_of)
        self._ordering = [one for one in constraints if isinstance(one, Before | Unordered)]
        self._ordered = {step for one in self._ordering for step in steps_of(one)}
        # Side 2n of an Apart constraint faces side 2n + 1.
        aparts = (one for one in constraints if isinstance(one, Apart))
        self._sides: dict[Hashable, set[int]] = defaultdict(set)
        for side, steps in enumerate(steps for one in aparts for steps in (one.left, one.right)):
            for step in steps & block_of.keys():
                self._sides[block_of[step]].add(side)

    def seat(self, block: Block, group: int) -> bool:
        if any(side ^ 1 in self._sides[group] for side in self._sides[block]):
            return False
        if ordered := block & self._ordered:
            trial = self._event_of | dict.fromkeys(ordered, group)
            if not order_can_hold(self._ordering, trial):
                return False
            self._event_of = trial
        self._sides[group] |= self._sides[block]
        return True

    def leave_out(self, block: Block) -> None:
        for step in block:
            del self._event_of[step]


def _priority(rows: list[int], grouping: Grouping) -> tuple[int, float, int]:
    """Larger blocks choose first, then surer ones."""
    sureness = 0 if grouping.probabilities is None else grouping.probabilities[rows].sum(0)
    return -len(rows), -float(np.max(sureness, initial=0)), rows[0]


def _wishes(rows: list[int], grouping: Grouping) -> Iterator[int]:
    groups = grouping.groups[rows]
    if (groups == UNASSIGNED).all():
        return
    yield int(np.bincount(groups[groups != UNASSIGNED]).argmax())
    if grouping.probabilities is not None:
        shares = grouping.probabilities[rows].mean(0)
        likely = np.flatnonzero(shares >= MIN_PROBABILITY_FOR_SECOND_CHOICE)
        yield from likely[np.argsort(-shares[likely], kind="stable")].tolist()
