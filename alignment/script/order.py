"""The partial order of events, from the order in which people wrote their steps."""

from collections.abc import Iterator, Sequence
from math import exp

from alignment.script.consistency import contradiction, impose_order, order_can_hold
from alignment.script.constraints import Constraint
from alignment.script.precedence import Precedence
from alignment.script.structure import Event
from alignment.script.tally import Tally

CORE_SHARE = 0.2
"""So many of the sequences hold a core event."""
MIN_UNANIMOUS = 5
STEADY_SHARE = 0.84
DISSENT_WEIGHT = 2
PLACE_SCALE = 0.1
PILOT_SEQUENCES = 20
"""Among fewer sequences, rare events seldom meet twice, so a single one may order them."""


def derive_order(
    events: Sequence[Event], counts: Tally, constraints: Sequence[Constraint]
) -> Precedence:
    """Takes the reviewers' orders, the unanimous ones, and then what else the sequences show.

    Each is taken if it fits, the best attested first. A pair that people write in either order is
    itself a finding, which weaker orders may not override by way of a third event.
    """
    order = _decided_order(events, constraints)
    for _, first, second in sorted(_unanimous(counts)):
        order.add(first, second)
    for _, is_free, first, second in sorted(_findings(counts)):
        if is_free:
            order.keep_unordered(first, second)
        else:
            order.add(first, second)
    return order


def _unanimous(counts: Tally) -> Iterator[tuple[tuple[bool, int], int, int]]:
    """Yields each pair's rank and its events. Second events are less sure, so they yield."""
    for is_unsure, before in enumerate((counts.before_as_main, counts.before)):
        for (first, second), count in before.items():
            if count >= MIN_UNANIMOUS and not before[second, first]:
                yield (bool(is_unsure), -count), first, second


def _findings(counts: Tally) -> Iterator[tuple[int, bool, int, int]]:
    """Yields each pair's negated weight of evidence, whether it is free, and its events in turn."""
    least = 1 if counts.sequence_count < PILOT_SEQUENCES else 2
    for first, second in counts.pairs:
        forwards, backwards = counts.before[first, second], counts.before[second, first]
        # Mean positions count as one more sequence, which decides for events that seldom meet.
        hint = 1 / (1 + exp((counts.place[first] - counts.place[second]) / PLACE_SCALE))
        share = (forwards + hint) / (forwards + backwards + 1)
        always = not backwards and forwards == min(len(counts.holders[e]) for e in (first, second))
        if share >= STEADY_SHARE or always:
            if forwards >= least:
                yield DISSENT_WEIGHT * backwards - forwards, False, first, second
        elif share > 1 - STEADY_SHARE and (dissent := min(forwards, backwards)):
            yield -DISSENT_WEIGHT * dissent, True, first, second


def in_script_order(order: Precedence, counts: Tally) -> list[int]:
    """Lists the events as the order demands, then as most people do, then by mean position.

    Majorities can form a cycle, so the clearest are taken first (Tideman's ranked pairs), and
    those among core events before any others.
    """
    listing, before = order.without_free_pairs(), counts.before
    is_rare = [len(holders) < CORE_SHARE * counts.sequence_count for holders in counts.holders]
    majorities = (
        (is_rare[a] or is_rare[b], -margin, a, b)
        for (a, b), count in before.items()
        if (margin := count - before[b, a]) > 0
    )
    for _, _, first, second in sorted(majorities):
        listing.add(first, second)
    return listing.sorted_by(counts.place)


def _decided_order(events: Sequence[Event], constraints: Sequence[Constraint]) -> Precedence:
    order = Precedence(len(events))
    if not constraints:
        return order
    event_of = {step.key: index for index, one in enumerate(events) for step in one.descriptions}
    if not impose_order(constraints, event_of, order):
        cause = "With these events, these decisions about order can't all hold"
        raise contradiction(constraints, lambda some: order_can_hold(some, event_of), cause)
    return order
