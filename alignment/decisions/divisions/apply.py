"""Giving a script the tracks and scenes of a division."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from alignment.decisions.divisions.division import Division
from alignment.script.scenes import with_scenes
from alignment.script.structure import Scene, Script, Track
from alignment.script.track_upkeep import with_track_labels, without_lone_track
from alignment.script.tracks import with_tracks

Wish = tuple[str | None, int]
"""The scene that an event should stay in, and how much that counts."""


def with_divided_sequences(script: Script, division: Division) -> Script:
    members = defaultdict(list)
    for sequence, id in division.homes.items():
        members[id].append(sequence)
    tracks = (
        Track(id, name.label or "", tuple(sorted(members[id], key=_by_number)), (), name.source)
        for id in sorted(members, key=_by_number)
        for name in [division.names[id]]
    )
    return with_track_labels(without_lone_track(with_tracks(script, tracks)))


def with_divided_events(script: Script, division: Division, earlier: Script) -> Script:
    """The script cut so that its events stay in their scenes, as far as their order allows.

    An event that the division doesn't know goes by the events that its steps had in `earlier`.
    """
    wishes = list(_wishes(script, division, earlier)) if division.names else []
    places = defaultdict(list)
    for place, (id, _) in enumerate(wishes):
        places[id].append(place)
    ids = sorted(filter(None, places), key=lambda id: median(places[id]))
    scenes = (
        Scene(id, label or "", (script.events[start].id,), is_named=label is not None)
        for id, start in zip(ids, _best_starts(wishes, ids), strict=True)
        for label in [division.names[id].label]
    )
    return with_scenes(script, scenes)


def _by_number(id: str) -> tuple[int, str]:
    return len(id), id


def _wishes(script: Script, division: Division, earlier: Script) -> Iterator[Wish]:
    homes = division.homes
    was_in = {key: homes[e.id] for e in earlier.events if e.id in homes for key in e.keys}
    # By the present support, moving one step could tip a cut.
    supports = Counter({event.id: event.support for event in earlier.events})
    for event in script.events:
        if event.id in homes:
            yield homes[event.id], 2 + supports[event.id]
        else:
            scenes = Counter(filter(None, map(was_in.get, event.keys)))
            yield max(sorted(scenes), key=scenes.__getitem__, default=None), 1


def _best_starts(wishes: Sequence[Wish], ids: Sequence[str]) -> list[int]:
    """Where each scene starts, so that the wishes granted weigh most. A tie starts it later."""
    if not ids:
        return []
    impossible = float("-inf")
    # best[n][k] is for the first n events in the first k scenes, none of them empty.
    best = [[0.0] + [impossible] * len(ids)]
    for wanted, weight in wishes:
        gains = (max(best[-1][k : k + 2]) + weight * (id == wanted) for k, id in enumerate(ids))
        best.append([impossible, *gains])
    starts: list[int] = []
    for place in reversed(range(len(wishes))):
        left = len(ids) - len(starts)
        if best[place][left - 1] >= best[place][left]:
            starts.append(place)
    return starts[::-1]
