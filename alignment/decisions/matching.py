"""Finding which events, participants, tracks or scenes of two scripts are the same."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import TypeVar

Member = TypeVar("Member", bound=Hashable)


def match(
    old: Mapping[Member, str], new: Mapping[Member, str], weights: Mapping[Member, int]
) -> dict[str, str]:
    """Pairs new ids with old ones, the greatest overlap first. A member usually weighs 1."""
    overlap: Counter[tuple[str, str]] = Counter()
    for member, id in new.items():
        if member in old:
            overlap[id, old[member]] += weights.get(member, 1)
    matched: dict[str, str] = {}
    taken = set()
    for id, old_id in sorted(overlap, key=lambda pair: (-overlap[pair], pair)):
        if id not in matched and old_id not in taken:
            matched[id] = old_id
            taken.add(old_id)
    return matched
