"""Where two reviewers' tracks and scenes differ, and the edits that settle it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from alignment.decisions.divisions import edits
from alignment.decisions.divisions.division import Division, PartName, possible_members
from alignment.decisions.matching import match
from alignment.decisions.points import Point, ReviewersChoice
from alignment.script.structure import Description, Scene, Script, Track
from loomcore.messages.wording import counted

SEQUENCES_SHOWN = 5


class Passes(NamedTuple):
    one: Script
    other: Script
    start: Script
    shared: Script


class PassTracks:
    """One script's tracks, seen from the shared script."""

    def __init__(self, script: Script, shared: Script) -> None:
        self.homes = Division.of(script, "track").homes
        self.tracks = {track.id: track for track in script.tracks}
        self._shared = Division.of(shared, "track").homes
        stayed = (sequence for sequence, _ in self.homes.items() & self._shared.items())
        self.in_shared = match(self._shared, self.homes, dict.fromkeys(stayed, len(self.homes)))

    def placement(self, sequences: list[str], *, with_label: bool) -> ReviewersChoice:
        places = set(map(self._shared.get, sequences))
        if not (track := self.tracks.get(self.homes.get(sequences[0], ""))):
            return ReviewersChoice("no track", edits.Untrack(sequences=sequences), places == {None})
        target = self.in_shared.get(track.id)
        label = _given_label(track) if with_label and not target else None
        move = edits.MoveSequences(sequences=sequences, track=target, label=label)
        return ReviewersChoice(f'in "{track.label}"', move, bool(target) and places == {target})


def track_points(passes: Passes) -> Iterator[Point]:
    one, other, start, shared = (PassTracks(script, passes.shared) for script in passes)
    twins = match(other.homes, one.homes, {})
    cells = defaultdict(list)
    for sequence in sorted(set.intersection(*(possible_members(x, "track") for x in passes))):
        cell = one.homes.get(sequence), other.homes.get(sequence)
        if {*cell} != {start.homes.get(sequence)}:
            cells[cell].append(sequence)
    # Labels come first, as a placement may leave no track to label.
    for id, twin in twins.items():
        if target := shared.tracks.get(one.in_shared.get(id, "")):
            yield from _label_point(
                target, start.tracks.get(id), one.tracks[id], other.tracks[twin]
            )
    for cell, sequences in sorted(cells.items(), key=lambda pair: pair[0] == (None, None)):
        is_agreed = cell == (None, None) or cell in twins.items()
        labels = {x.tracks[id].label for x, id in zip((one, other), cell, strict=True) if id}
        with_label = len(labels) == 1 or not is_agreed
        first, second = (x.placement(sequences, with_label=with_label) for x in (one, other))
        topic = f"The track of {counted(len(sequences), 'sequence')}"
        yield Point(topic, _steps_of(passes.shared, sequences), (first, second), is_agreed)


def scene_points(passes: Passes) -> Iterator[Point]:
    common = set.intersection(*(possible_members(x, "scene") for x in (*passes[:2], passes.shared)))
    one, other, start, shared = (_starts(script, common) for script in passes)
    for id in (id for id in shared if id in one and id in other):
        yield from _label_point(shared[id], start.get(id), one[id], other[id])
    events = [event for event in passes.shared.events[1:] if event.id in common]
    # Scenes start before any is joined, as the last join takes the first scene too.
    for event in sorted(events, key=lambda event: event.id in shared):
        theirs = one.get(event.id), other.get(event.id)
        if set(map(bool, theirs)) != {event.id in start}:
            first, second = (_start_choice(event.id, own, shared.get(event.id)) for own in theirs)
            is_agreed = first.edit == second.edit or (all(theirs) and event.id in shared)
            yield Point(f'A scene that starts at "{event.label}"', [], (first, second), is_agreed)


def _starts(script: Script, common: set[str]) -> dict[str, Scene]:
    """The scenes by their first event that all the scripts have. The first stands under ""."""
    runs = ((scene, [id for id in scene.events if id in common]) for scene in script.scenes)
    held = [(scene, ids[0]) for scene, ids in runs if ids]
    return {first if number else "": scene for number, (scene, first) in enumerate(held)}


def _start_choice(event: str, own: Scene | None, shared: Scene | None) -> ReviewersChoice:
    if not own:
        return ReviewersChoice(
            "none", edits.JoinScene(scene=shared.id if shared else ""), not shared
        )
    edit = edits.StartScene(event=event, label=_given_label(own))
    return ReviewersChoice(f'"{own.label}"', edit, bool(shared))


def _label_point(
    shared: Track | Scene, at_start: Track | Scene | None, *theirs: Track | Scene
) -> Iterator[Point]:
    def choice(own: Track | Scene) -> ReviewersChoice:
        label = _given_label(own)
        edit = (
            edits.RenameTrack(track=shared.id, label=label)
            if isinstance(shared, Track)
            else edits.RenameScene(scene=shared.id, label=label)
        )
        return ReviewersChoice(f'"{own.label}"', edit, label == _given_label(shared))

    if (labels := set(map(_given_label, theirs))) != {at_start and _given_label(at_start)}:
        topic = f'The label of the {type(shared).__name__.lower()} "{shared.label}"'
        yield Point(topic, [], (choice(theirs[0]), choice(theirs[1])), len(labels) == 1)


def _given_label(part: Track | Scene) -> str | None:
    return PartName.of(part).label


def _steps_of(script: Script, sequences: list[str]) -> list[Description]:
    steps = (
        step for step, _ in script.placements() if step.sequence in sequences[:SEQUENCES_SHOWN]
    )
    return sorted(steps, key=lambda step: step.key)
