"""Counting where the sequences put each event, and in which order they put each two."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import fsum

from alignment.script.structure import Description, Event

Pairs = Counter[tuple[int, int]]
Path = list[tuple[int, int]]
"""The position and the event of each of a sequence's steps."""


@dataclass(frozen=True)
class Tally:
    """What the sequences say about the events, which are known by their index."""

    before: Pairs
    """How many sequences reach one event before the other. A step's two events have no order."""
    before_as_main: Pairs
    """The same without the steps' second events."""
    place: list[float]
    """Each event's mean position, from 0 at the start of a sequence to 1 at its end."""
    holders: list[set[str]]
    """The sequences that hold each event."""
    sequence_count: int

    @property
    def pairs(self) -> set[tuple[int, int]]:
        """The events that some sequence orders, with the earlier by mean position first."""
        place = self.place
        return {(a, b) if (place[a], a) < (place[b], b) else (b, a) for a, b in self.before}


def tally(events: Sequence[Event], unassigned: Iterable[Description]) -> Tally:
    mains, seconds = defaultdict[str, Path](list), defaultdict[str, Path](list)
    for index, event in enumerate(events):
        for step in event.descriptions:
            mains[step.sequence].append((step.position, index))
        for key in event.second_in:
            seconds[key.sequence].append((key.position, index))
    plain, compound, as_main = Pairs(), Pairs(), Pairs()
    places: list[list[float]] = [[] for _ in events]
    for sequence in mains.keys() | seconds.keys():
        visits = _first_visits(mains[sequence])
        (as_main if sequence in seconds else plain).update(combinations(visits, 2))
        if sequence in seconds:
            visits = _first_visits(mains[sequence] + seconds[sequence])
            compound.update((a, b) for a, b in combinations(visits, 2) if visits[a] < visits[b])
        ranks = {position: rank for rank, position in enumerate(dict.fromkeys(visits.values()))}
        for index, position in visits.items():
            places[index].append((ranks[position] + 0.5) / len(ranks))
    return Tally(
        plain + compound,
        plain + as_main,
        [fsum(values) / len(values) if values else 1.0 for values in places],
        [event.holders for event in events],
        len(mains.keys() | {step.sequence for step in unassigned}),
    )


def _first_visits(path: Path) -> dict[int, int]:
    """The position at which a sequence first reaches each of its events, in that order."""
    visits: dict[int, int] = {}
    for position, event in sorted(path):
        visits.setdefault(event, position)
    return visits
