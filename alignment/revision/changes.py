"""Cutting the difference between a script and its revision into parts that each stand alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from hashlib import sha256

from alignment.decisions.comparison import Flow, compare
from alignment.decisions.divisions.division import members_of, parts_in
from alignment.decisions.statements import PartKind
from alignment.script.advice import Counts
from alignment.script.structure import Description, Event, Participant, Script


class Kind(StrEnum):
    """Each value is the noun that provenance counts."""

    MERGE = "merge"
    SPLIT = "new event"
    MOVE = "moved step"
    RENAME = "renamed event"
    PARTICIPANTS = "changed participant"
    TRACKS = "changed track"
    SCENES = "changed scene"


@dataclass(frozen=True)
class Change:
    """What a reviewer can accept or pass over."""

    kind: Kind
    event: Event | None = None
    """As proposed. Steps that move to none are left unassigned."""
    old_label: str = ""
    flows: tuple[Flow, ...] = ()
    notes: tuple[tuple[str, str], ...] = ()
    """The label of each participant, track or scene that changes, and what becomes of it."""

    @cached_property
    def steps(self) -> list[Description]:
        return [step for flow in self.flows for step in flow.steps]

    @cached_property
    def key(self) -> str:
        """A digest of what a page shows of it, so that nobody accepts what they haven't seen."""
        steps = sorted(step.key for step in self.steps)
        shown = self.kind.value, self.event and self.event.label, self.old_label, steps, self.notes
        return sha256(repr(shown).encode()).hexdigest()[:16]

    @property
    def size(self) -> int:
        sizes = {Kind.MERGE: len(self.flows), Kind.MOVE: len(self.steps)}
        return sizes.get(self.kind, len(self.notes) or 1)


def changes_between(old: Script, new: Script) -> list[Change]:
    """The scripts' ids must mean the same."""
    differences, labels = compare(old, new), {event.id: event.label for event in old.events}
    merged = {(source.id, target.id) for source, target in differences.merged}
    flows = defaultdict(list)
    for flow in differences.flows:
        source, target = (end.id if end else None for end in (flow.source, flow.target))
        is_new = target is not None and target not in labels
        kind = Kind.SPLIT if is_new else Kind.MERGE if (source, target) in merged else Kind.MOVE
        flows[kind, target].append(flow)
    changes = [
        Change(kind, event, labels.get(event.id, "") if event else "", tuple(own))
        for kind in (Kind.MERGE, Kind.SPLIT, Kind.MOVE)
        for event in (*new.events, None)
        if (own := flows.get((kind, event.id if event else None)))
    ]
    changes += (
        Change(Kind.RENAME, event, labels[event.id])
        for event in new.events
        if event.label_source is None and labels.get(event.id, event.label) != event.label
    )
    notes = {
        Kind.PARTICIPANTS: tuple(_participant_notes(old.participants, new.participants)),
        Kind.TRACKS: tuple(_part_notes(old, new, "track")) if differences.tracks else (),
        Kind.SCENES: tuple(_part_notes(old, new, "scene")) if differences.scenes else (),
    }
    return changes + [Change(kind, notes=own) for kind, own in notes.items() if own]


def count_changes(changes: Iterable[Change]) -> Counts:
    return tuple((change.kind.value, change.size) for change in changes)


def _participant_notes(
    old: tuple[Participant, ...], new: tuple[Participant, ...]
) -> Iterator[tuple[str, str]]:
    """The participants that differ, as they would be, and those whose nouns all go."""
    before = [(role.label, set(role.nouns)) for role in old]
    placed = {noun for role in new for noun in role.nouns}
    for role in new:
        if (role.label, set(role.nouns)) not in before:
            yield role.label, f"has the nouns: {', '.join(role.nouns)}"
    yield from ((role.label, "is no participant") for role in old if placed.isdisjoint(role.nouns))


def _part_notes(old: Script, new: Script, kind: PartKind) -> Iterator[tuple[str, str]]:
    """The tracks or scenes as they would be, which is easier to judge than their differences."""
    labels = {event.id: event.label for event in new.events}
    for part in parts_in(new, kind):
        members = members_of(part)
        if kind == "track":
            yield part.label, f"is taken by {len(members)} of {new.sequence_count} sequences"
        else:
            yield part.label, f'starts with "{labels[members[0]]}"'
    if not parts_in(new, kind):
        yield from ((part.label, f"is no {kind}") for part in parts_in(old, kind))
