"""Carrying tracks and scenes over to a newly induced script.

Until a reviewer corrects a division, the method's holds, under the earlier ids. From then on, the
reviewers' holds.
"""

from collections import Counter
from collections.abc import Callable, Iterator

from alignment.decisions.divisions.apply import with_divided_events, with_divided_sequences
from alignment.decisions.divisions.division import Division, PartName, possible_members
from alignment.decisions.matching import match
from alignment.decisions.statements import Enrol, NamePart, PartKind, Statement
from alignment.decisions.working import WorkingScript
from alignment.script.structure import Script

NewId = Callable[[str], str]


def with_earlier_divisions(now: WorkingScript, found: Script, new_id: NewId) -> Script:
    """`found` must have the ids and labels of the events of `now` already."""
    if now.decisions.tracks.is_empty:
        script = with_divided_sequences(found, _renumbered(now.script, found, "track", new_id))
    else:
        script = _with_reviewed_tracks(now, found, new_id)
    if now.decisions.scenes.is_empty:
        return with_divided_events(script, _renumbered(now.script, found, "scene", new_id), found)
    return with_divided_events(script, _reviewed(now, now.decisions.scenes), now.script)


def _renumbered(old: Script, found: Script, kind: PartKind, new_id: NewId) -> Division:
    division = Division.of(found, kind)
    ids = match(Division.of(old, kind).homes, division.homes, {})
    ids = {id: ids.get(id) or new_id(kind[0]) for id in division.names}
    names = {ids[id]: name for id, name in division.names.items()}
    return Division(kind, {member: ids[id] for member, id in division.homes.items()}, names)


def _reviewed(now: WorkingScript, decided: Division) -> Division:
    """The division as it is, and what was decided of members that are left out at present."""
    shown = Division.of(now.script, decided.kind)
    if not shown.names:
        # A lone track isn't shown while the others' sequences are left out.
        return decided
    unplaced = dict.fromkeys(sorted(possible_members(now.script, decided.kind)))
    placed = decided.part_of | unplaced | shown.part_of
    return Division(decided.kind, placed, decided.names | shown.names)


def _with_reviewed_tracks(now: WorkingScript, found: Script, new_id: NewId) -> Script:
    division = _reviewed(now, now.decisions.tracks)
    if division.homes:
        division = division.then(_following_found_tracks(division, found, new_id))
        script = with_divided_sequences(found, division)
        division = division.then(_following_own_events(division, script))
    return with_divided_sequences(found, division)


def _following_found_tracks(known: Division, found: Script, new_id: NewId) -> Iterator[Statement]:
    """New sequences go where most of their found track has gone, be that no track.

    One that holds only new sequences is a new track.
    """
    for track in found.tracks:
        new = tuple(one for one in track.sequences if one not in known.part_of)
        homes = Counter(known.part_of[one] for one in track.sequences if one in known.part_of)
        if not homes:
            yield NamePart("track", id := new_id("t"), *PartName.of(track))
            yield Enrol("track", new, id)
        else:
            yield Enrol("track", new, homes.most_common(1)[0][0])


def _following_own_events(known: Division, script: Script) -> Iterator[Enrol]:
    """A new sequence of no found track takes the one whose own events it holds, and no other's."""
    holders = {event.id: event.holders for event in script.events}
    takers = {one.id: {x for id in one.events for x in holders[id]} for one in script.tracks}
    counts = Counter(sequence for sequences in takers.values() for sequence in sequences)
    for id, sequences in takers.items():
        new = (one for one in sequences if one not in known.part_of and counts[one] == 1)
        yield Enrol("track", tuple(new), id)
