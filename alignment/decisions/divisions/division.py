"""Which track holds each sequence, or which scene each event, while statements move them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from acquisition.corpus.records import StepKey
from alignment.decisions.statements import (
    Dissolve,
    Enrol,
    NamePart,
    PartKind,
    PartStatement,
    Statement,
)
from alignment.script.structure import Scene, Script, Track

PART_KINDS: tuple[PartKind, ...] = ("track", "scene")


class PartName(NamedTuple):
    """A given label, or the step to take one from, or neither."""

    label: str | None = None
    source: StepKey | None = None

    @classmethod
    def of(cls, part: Track | Scene) -> "PartName":
        if isinstance(part, Scene):
            return cls(part.label if part.is_named else None)
        return cls(None if part.label_source else part.label, part.label_source)


@dataclass(frozen=True)
class Division:
    """Tracks and their sequences, or scenes and their events. Both are called parts and members."""

    kind: PartKind
    part_of: dict[str, str | None] = field(default_factory=dict)
    names: dict[str, PartName] = field(default_factory=dict)
    """The parts that exist. A member of any other stands in none."""

    @classmethod
    def of(cls, script: Script, kind: PartKind) -> "Division":
        parts = parts_in(script, kind)
        part_of: dict[str, str | None] = {m: one.id for one in parts for m in members_of(one)}
        return cls(kind, part_of, {one.id: PartName.of(one) for one in parts})

    @property
    def is_empty(self) -> bool:
        return not (self.part_of or self.names)

    @property
    def homes(self) -> dict[str, str]:
        """The part of each member that stands in one."""
        return {member: id for member, id in self.part_of.items() if id and id in self.names}

    def then(self, statements: Iterable[Statement]) -> "Division":
        """The division after those of the statements that concern it."""
        own = [one for one in statements if isinstance(one, PartStatement) and one.of == self.kind]
        if not own:
            return self
        part_of, names = dict(self.part_of), dict(self.names)
        for statement in own:
            match statement:
                case Enrol(_, members, id):
                    part_of |= dict.fromkeys(members, id)
                case NamePart(_, id, label, source):
                    names[id] = PartName(label, source)
                case Dissolve(_, id, heir):
                    part_of |= {member: heir for member, own in part_of.items() if own == id}
                    names.pop(id, None)
        return Division(self.kind, part_of, names)

    def changes_to(self, other: "Division") -> Iterator[Statement]:
        """The statements that make the other division of this one."""
        for id in sorted(self.names.keys() - other.names.keys()):
            # Members that neither knows of, such as later sequences, go with most of the rest.
            heirs = Counter(other.part_of.get(m) for m, own in self.part_of.items() if own == id)
            yield Dissolve(self.kind, id, max(heirs, key=heirs.__getitem__, default=None))
        for id, name in other.names.items():
            if self.names.get(id) != name:
                yield NamePart(self.kind, id, *name)
        members = dict.fromkeys([*self.part_of, *other.part_of])
        moved = (m for m in members if self.part_of.get(m) != other.part_of.get(m))
        yield from other.enrolments(moved)

    def enrolments(self, members: Iterable[str]) -> Iterator[Enrol]:
        """The statements that put these members where they are here."""
        groups = defaultdict(list)
        for member in members:
            groups[self.part_of.get(member)].append(member)
        return (Enrol(self.kind, tuple(own), id) for id, own in groups.items())


def parts_in(script: Script, kind: PartKind) -> tuple[Track | Scene, ...]:
    return script.tracks if kind == "track" else script.scenes


def members_of(part: Track | Scene) -> tuple[str, ...]:
    return part.sequences if isinstance(part, Track) else part.events


def possible_members(script: Script, kind: PartKind) -> set[str]:
    if kind == "scene":
        return {event.id for event in script.events}
    return set(script.sequence_ids)
