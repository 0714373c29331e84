"""Comparing the tracks or the scenes of two scripts, whose ids mean the same."""

from collections.abc import Iterator
from typing import NamedTuple

from alignment.decisions.divisions.division import PartName, members_of, parts_in, possible_members
from alignment.decisions.statements import PartKind
from alignment.script.structure import Scene, Script, Track
from loomcore.messages.wording import counted


class PartChange(NamedTuple):
    """What became of a track or a scene."""

    id: str
    label: str
    words: str


def changed_parts(old: Script, new: Script, kind: PartKind) -> list[PartChange]:
    """Only the sequences or events that both scripts have count as moved."""
    common = possible_members(old, kind) & possible_members(new, kind)
    before, after = ({part.id: part for part in parts_in(script, kind)} for script in (old, new))
    member = "sequence" if kind == "track" else "event"
    changes = [PartChange(id, x.label, "has gone") for id, x in before.items() if id not in after]
    for id, part in after.items():
        if id not in before:
            words = f"is new, with {counted(len(members_of(part)), member)}"
        else:
            words = " and ".join(_differences(before[id], part, common, member))
        changes += [PartChange(id, part.label, words)] if words else []
    return changes


def _differences(
    old: Track | Scene, new: Track | Scene, common: set[str], member: str
) -> Iterator[str]:
    # An unnamed scene's label follows its events, whose changes are told by themselves.
    if old.label != new.label and PartName.of(old) != PartName.of(new):
        yield f'was called "{old.label}"'
    before, after = (common.intersection(members_of(part)) for part in (old, new))
    for verb, members in (("gained", after - before), ("lost", before - after)):
        if members:
            yield f"{verb} {counted(len(members), member)}"
