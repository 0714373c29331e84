"""Comparing groups in one script: each event's share and position, and the events' orders."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import inf, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alignment.norms import estimates
from alignment.norms.estimates import Estimate, known
from alignment.norms.groups import NOBODY, Groups
from alignment.norms.observations import Observations, Values
from alignment.norms.permutations import Family, Significance, deviance, run_tests, welch
from alignment.script.structure import Event

ALPHA = 0.05
SHARE_LEVEL, POSITION_LEVEL, ORDER_LEVEL = 0.7, 0.1, 0.1
"""How the risk of a false finding is spent. Most studies ask first what people mention.

A tenth is kept back, so that the rate stays below 5% and not around it.
"""
MIN_MENTIONS = 10
"""So many people must give a position or an order for it to be tested."""
MIN_DISSENT = 3
"""So many people must take the rarer order."""
MAX_PAIRS = 400


class Contrast(NamedTuple):
    """One measure in each group. It is of one event, or of the order of two."""

    events: tuple[Event, ...]
    people: tuple[int, ...]
    """How many in each group give a value."""
    estimates: tuple[Estimate, ...]
    sides: tuple[int, int]
    """The two groups that lie furthest apart, in the groups' order."""
    difference: Estimate
    """The second side less the first."""
    p: float
    p_adjusted: float

    @property
    def differs(self) -> bool:
        return self.p_adjusted < ALPHA


@dataclass(frozen=True)
class Comparison:
    groups: Groups
    shares: list[Contrast]
    positions: list[Contrast]
    """One for each event, with no p where too few mention it."""
    orders: list[Contrast]
    """One for each pair that people write in both orders."""
    lengths: list[Estimate]
    """Each group's mean number of steps. Those who write more mention more."""
    overall_p: float
    shuffles: int

    @property
    def is_hopeless(self) -> bool:
        """Whether even the rarest shuffle is too likely. Equal groups can swap, which gives two."""
        return self.shuffles * ALPHA * SHARE_LEVEL <= 2


def compare(seen: Observations, groups: Groups) -> Comparison:
    """Which measures are tested, and their weights, follow from all groups together."""
    events, (first, second) = seen.script.events, _varying_pairs(seen, groups)
    shares, positions = groups.by_unit(seen.mentioned), groups.by_unit(seen.position)
    orders = groups.by_unit(seen.precedes(first, second))
    is_placed = np.isfinite(positions).sum(axis=0) >= MIN_MENTIONS
    families = [
        Family(shares, deviance, SHARE_LEVEL, _weights(shares)),
        Family(positions[:, is_placed], welch, POSITION_LEVEL, np.ones(is_placed.sum())),
        Family(orders, deviance, ORDER_LEVEL, np.ones(len(first))),
    ]
    tests = run_tests(families, groups.rows, is_paired=groups.is_paired)
    of_shares, of_placed, of_orders = tests.families
    of_positions = np.full((2, len(events)), nan)
    of_positions[:, is_placed] = of_placed
    lengths = groups.by_unit(seen.lengths[:, None].astype(float))[:, 0]
    singles = [(event,) for event in events]
    pairs = [(events[a], events[b]) for a, b in zip(first, second, strict=True)]
    return Comparison(
        groups,
        list(_contrasts(singles, shares, of_shares, groups, estimates.share)),
        list(_contrasts(singles, positions, Significance(*of_positions), groups, estimates.mean)),
        list(_contrasts(pairs, orders, of_orders, groups, estimates.share)),
        [estimates.mean(lengths[rows], (1, inf)) for rows in groups.rows],
        tests.overall_p,
        tests.shuffles,
    )


def _weights(shares: Values) -> Values:
    """A script has many rare events, whose tests would use up the risk and seldom find anything."""
    return np.asarray(shares.mean(axis=0).clip(1e-3, 0.5) ** 2)


def _varying_pairs(seen: Observations, groups: Groups) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    before = seen.before_among(groups.unit != NOBODY)
    dissent = np.triu(np.minimum(before, before.T))
    first, second = np.nonzero((dissent >= MIN_DISSENT) & (before + before.T >= MIN_MENTIONS))
    kept = np.sort(np.argsort(-dissent[first, second], kind="stable")[:MAX_PAIRS])
    return first[kept], second[kept]


def _contrasts(
    subjects: Sequence[tuple[Event, ...]],
    values: Values,
    found: Significance,
    groups: Groups,
    estimate: Callable[[Values], Estimate],
) -> Iterator[Contrast]:
    rows = groups.rows
    for events, column, p, adjusted in zip(subjects, values.T, *found, strict=True):
        parts = [column[some] for some in rows]
        each = tuple(map(estimate, parts))
        one, other = sides = _furthest_apart(each)
        alike = estimates.paired_correlation(parts[one], parts[other]) if groups.is_paired else 0
        difference = estimates.difference(each[other], each[one], alike)
        people = tuple(len(known(part)) for part in parts)
        yield Contrast(events, people, each, sides, difference, float(p), float(adjusted))


def _furthest_apart(each: Sequence[Estimate]) -> tuple[int, int]:
    ranked = sorted((one.value, index) for index, one in enumerate(each) if np.isfinite(one.value))
    ends = sorted((ranked[0][1], ranked[-1][1])) if len(ranked) > 1 else (0, 1)
    return ends[0], ends[1]
