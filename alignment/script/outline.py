"""The core of a script: the events that enough people mention, in rows from first to last."""

from collections.abc import Container
from math import ceil
from typing import NamedTuple

from alignment.script.order import CORE_SHARE, in_script_order
from alignment.script.structure import Event, Scene, Script
from alignment.script.tally import tally
from alignment.script.thinning import order_of

CORE_SHARE_OF_TRACK, MIN_CORE_OF_TRACK = 0.3, 4
"""So many of a track's sequences hold one of its own, if that is to be a core event."""
FEWEST_EVENTS, MOST_EVENTS = 6, 20
MOST_IN_A_ROW = 3
FREE_SHARE = 0.3
"""Two events may share a row if at least so many of those who name both take the rarer order."""
MAX_DISTANCE = 0.15
"""Events that hardly meet may share a row if their mean positions differ by this much at most."""
MIN_MEETINGS = 3


class Row(NamedTuple):
    """Events that stand side by side. Those of a fork are tracks' own."""

    columns: dict[int, Event]
    """In a fork, a track's index. Else the commonest event has 0, which is the spine."""
    is_fork: bool
    scene: Scene | None


def core_support(script: Script) -> int:
    """The least support of a core event. It gives way so that the core fills one page at most."""
    supports = sorted((event.support for event in script.events), reverse=True)
    least = min([ceil(CORE_SHARE * script.sequence_count), *supports[:FEWEST_EVENTS]])
    if len(supports) > MOST_EVENTS:
        # Where events tie at the limit, none of them is shown, unless too few would be left.
        least = max(least, min(supports[MOST_EVENTS] + 1, supports[FEWEST_EVENTS]))
    return least


def core_events(script: Script, min_support: int, kept: Container[str] = ()) -> list[Event]:
    """The events with that support or a kept id, and those that are as usual in a small track."""
    usual_in_tracks = set()
    strictness = min_support / max(core_support(script), 1)
    for track in script.tracks:
        sequences = set(track.sequences)
        least = strictness * max(CORE_SHARE_OF_TRACK * len(sequences), MIN_CORE_OF_TRACK)
        own = (event for event in script.events if event.id in track.events)
        usual_in_tracks |= {event.id for event in own if len(event.holders & sequences) >= least}
    return [
        event
        for event in script.events
        if event.support >= min_support or event.id in kept or event.id in usual_in_tracks
    ]


class Outline:
    """Some of a script's events in rows, as most people order them."""

    def __init__(self, script: Script, events: list[Event]) -> None:
        self._index = {event.id: index for index, event in enumerate(script.events)}
        self._order, self._counts = order_of(script.events, script.edges), tally(script.events, ())
        self._fixed = script.fixed_orders
        scene_of = {id: scene for scene in script.scenes for id in scene.events}
        if not script.scenes:
            # Earlier releases and other tools list their events without regard to majorities.
            places = {
                index: n for n, index in enumerate(in_script_order(self._order, self._counts))
            }
            events = sorted(events, key=lambda event: places[self._index[event.id]])
        self.rows: list[Row] = []
        for event in events:
            if (track := script.track_of.get(event.id)) is None:
                self._add_shared(event, scene_of.get(event.id))
            else:
                self._add_own(event, track, scene_of.get(event.id))

    def is_before(self, first: Event, second: Event) -> bool:
        return self._order.holds(self._index[first.id], self._index[second.id])

    def count(self, first: Event, second: Event) -> int:
        """How many sequences hold both events in this order."""
        return self._counts.before[self._index[first.id], self._index[second.id]]

    def _add_shared(self, event: Event, scene: Scene | None) -> None:
        row = self.rows[-1] if self.rows else None
        has_room = (
            row and len(row.columns) < MOST_IN_A_ROW and (row.is_fork, row.scene) == (False, scene)
        )
        if row and has_room and all(self._are_free(one, event) for one in row.columns.values()):
            events = sorted((*row.columns.values(), event), key=lambda one: -one.support)
            row.columns.update(enumerate(events))
        else:
            self.rows.append(Row({0: event}, False, scene))

    def _add_own(self, event: Event, track: int, scene: Scene | None) -> None:
        """It rises in its lane as far as it can, so that the tracks stand side by side."""
        highest = None
        for row in reversed(self.rows):
            if not row.is_fork or row.scene != scene or track in row.columns:
                break
            if any((one.id, event.id) in self._fixed for one in row.columns.values()):
                break
            highest = row
            if any(self._usually_precedes(one, event) for one in row.columns.values()):
                break
        if highest:
            highest.columns[track] = event
        else:
            self.rows.append(Row({track: event}, True, scene))

    def _usually_precedes(self, first: Event, second: Event) -> bool:
        return self.is_before(first, second) or self.count(first, second) > self.count(
            second, first
        )

    def _are_free(self, first: Event, second: Event) -> bool:
        if self.is_before(first, second):
            return False
        counts = self.count(first, second), self.count(second, first)
        if sum(counts) >= MIN_MEETINGS:
            return min(counts) >= FREE_SHARE * sum(counts)
        one, other = (self._counts.place[self._index[event.id]] for event in (first, second))
        return abs(one - other) <= MAX_DISTANCE
