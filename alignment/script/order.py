"""The partial order of events, from the order in which people wrote their steps."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from heapq import heappop, heappush
from itertools import combinations
from math import exp, fsum

from alignment.script.consistency import contradiction, impose_order, order_can_hold
from alignment.script.constraints import Constraint
from alignment.script.precedence import Precedence
from alignment.script.structure import Description, Event

STEADY_SHARE = 0.84
DISSENT_WEIGHT = 2
PLACE_SCALE = 0.1


@dataclass(frozen=True)
class Tally:
    """What the sequences say about the events, which are known by their index."""

    before: Counter[tuple[int, int]]
    """How many sequences reach one event before the other."""
    place: list[float]
    """Each event's mean position, from 0 at the start of a sequence to 1 at its end."""
    holders: list[set[str]]
    """The sequences that hold each event."""
    sequence_count: int


def tally(events: Sequence[Event], unassigned: Iterable[Description]) -> Tally:
    paths: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for index, event in enumerate(events):
        for step in event.descriptions:
            paths[step.sequence].append((step.position, index))
    before: Counter[tuple[int, int]] = Counter()
    places: list[list[float]] = [[] for _ in events]
    for path in paths.values():
        visited = dict.fromkeys(index for _, index in sorted(path))
        before.update(combinations(visited, 2))
        for rank, index in enumerate(visited):
            places[index].append((rank + 0.5) / len(visited))
    return Tally(
        before,
        [fsum(values) / len(values) if values else 1.0 for values in places],
        [{step.sequence for step in event.descriptions} for event in events],
        len(paths.keys() | {step.sequence for step in unassigned}),
    )


def derive_order(
    events: Sequence[Event], counts: Tally, constraints: Sequence[Constraint]
) -> Precedence:
    """Takes the reviewers' orders, then what the sequences show, best attested first, if it fits.

    A pair that people write in either order is itself a finding, which weaker orders may not
    override by way of a third event.
    """
    order = _decided_order(events, constraints)
    for _, is_free, first, second in sorted(_findings(counts)):
        if is_free:
            order.keep_unordered(first, second)
        else:
            order.add(first, second)
    return order


def _findings(counts: Tally) -> Iterator[tuple[int, bool, int, int]]:
    """Yields each pair's negated weight of evidence, whether it is free, and its events in turn."""
    pairs = {
        (a, b) if (counts.place[a], a) < (counts.place[b], b) else (b, a) for a, b in counts.before
    }
    for first, second in pairs:
        forwards, backwards = counts.before[first, second], counts.before[second, first]
        # Mean positions count as one more sequence, which decides for events that seldom meet.
        hint = 1 / (1 + exp((counts.place[first] - counts.place[second]) / PLACE_SCALE))
        share = (forwards + hint) / (forwards + backwards + 1)
        always = not backwards and forwards == min(len(counts.holders[e]) for e in (first, second))
        if share >= STEADY_SHARE or always:
            yield DISSENT_WEIGHT * backwards - forwards, False, first, second
        elif share > 1 - STEADY_SHARE and (dissent := min(forwards, backwards)):
            yield -DISSENT_WEIGHT * dissent, True, first, second


def in_script_order(direct_pairs: Iterable[tuple[int, int]], place: Sequence[float]) -> list[int]:
    """Sorts the events by their mean position, as far as the order allows."""
    sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(len(place)), ()))
    for first, second in direct_pairs:
        sorter.add(second, first)
    sorter.prepare()
    ready: list[tuple[float, int]] = []
    listed = []
    while sorter.is_active():
        for event in sorter.get_ready():
            heappush(ready, (place[event], event))
        listed.append(heappop(ready)[1])
        sorter.done(listed[-1])
    return listed


def _decided_order(events: Sequence[Event], constraints: Sequence[Constraint]) -> Precedence:
    order = Precedence(len(events))
    if not constraints:
        return order
    event_of = {step.key: index for index, one in enumerate(events) for step in one.descriptions}
    if not impose_order(constraints, event_of, order):
        cause = "With these events, these decisions about order can't all hold"
        raise contradiction(constraints, lambda some: order_can_hold(some, event_of), cause)
    return order
