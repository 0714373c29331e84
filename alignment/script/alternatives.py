"""Finding events of which people do one or another, such as paying by cash or by card."""

from itertools import combinations
from math import prod

from alignment.script.precedence import Precedence
from alignment.script.tally import Tally

MIN_SHARE = 0.1
MAX_DISTANCE = 0.15
"""Alternatives' mean positions differ by this much at most."""
MAX_CHANCE = 0.002
"""This significance level is low, as a script has hundreds of pairs of events."""
MAX_SHARE_OF_EXPECTED_OVERLAP = 0.1


def find_alternatives(counts: Tally, order: Precedence) -> list[list[int]]:
    """Groups of unordered events at one place that avoid each other more than chance allows."""
    least = MIN_SHARE * counts.sequence_count
    common = [event for event, holders in enumerate(counts.holders) if len(holders) >= least]
    rivals = {
        pair: chance
        for pair in combinations(common, 2)
        if _exclude_each_other(counts, order, *pair)
        and (chance := _chance_of_never_meeting(counts, *pair)) <= MAX_CHANCE
    }
    groups: list[list[int]] = []
    for pair in sorted(rivals, key=rivals.__getitem__):
        touched = [group for group in groups if set(group) & set(pair)]
        if not touched:
            groups.append(list(pair))
        elif len(touched) == 1:
            grown = sorted({*touched[0], *pair})
            if all(two in rivals for two in combinations(grown, 2)):
                touched[0][:] = grown
    return groups


def _exclude_each_other(counts: Tally, order: Precedence, one: int, other: int) -> bool:
    overlap = len(counts.holders[one] & counts.holders[other])
    expected = len(counts.holders[one]) * len(counts.holders[other]) / max(counts.sequence_count, 1)
    return (
        overlap <= MAX_SHARE_OF_EXPECTED_OVERLAP * expected
        and abs(counts.place[one] - counts.place[other]) <= MAX_DISTANCE
        and not (order.holds(one, other) or order.holds(other, one))
    )


def _chance_of_never_meeting(counts: Tally, one: int, other: int) -> float:
    total, taken = counts.sequence_count, len(counts.holders[one])
    return prod(max(0, 1 - taken / (total - drawn)) for drawn in range(len(counts.holders[other])))
