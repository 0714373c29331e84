"""Dividing a script's people into groups by a variable. The person is the unit."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from alignment.norms.observations import Observations, Values, in_natural_order, means_by
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted

MIN_GROUP, MAX_GROUPS = 2, 12
MIN_SHARE_OF_PAIRED = 0.1
"""A rarer value, such as a slip of the pen, is no group that everyone was meant to be in."""
VALUES_NAMED = 6
NOBODY = -1

Members = dict[str, list[int]]
"""The people who have each value."""


@dataclass(frozen=True)
class Groups:
    """A unit is one person in one group. Units are numbered group after group."""

    variable: str
    names: tuple[str, ...]
    sizes: tuple[int, ...]
    unit: NDArray[np.intp]
    """Of each sequence, or NOBODY."""
    is_paired: bool
    """Whether the groups are the same people, in the same order."""
    notes: tuple[str, ...]
    """Who is left out, and why."""

    @property
    def rows(self) -> list[NDArray[np.intp]]:
        return np.split(np.arange(sum(self.sizes)), np.cumsum(self.sizes)[:-1])

    def by_unit(self, values: Values) -> Values:
        """If paired, a person's value counts only where they have one in every group."""
        kept = self.unit != NOBODY
        means = means_by(self.unit[kept], values[kept], sum(self.sizes))
        if self.is_paired:
            has_gap = np.isnan(np.stack([means[rows] for rows in self.rows])).any(axis=0)
            means[np.tile(has_gap, (len(self.sizes), 1))] = np.nan
        return means


def divide(seen: Observations, variable: str, values: Mapping[str, str]) -> Groups:
    """`values` are by sequence. If most people have every value, each is set against themselves."""
    cells = [
        (person, values.get(id))
        for id, person in zip(seen.sequences, seen.person.tolist(), strict=True)
    ]
    held = defaultdict[int, set[str]](set)
    for person, value in cells:
        if value is not None:
            held[person].add(value)
    apart, paired = _apart(held), _paired(held)
    is_paired = len(paired) > 1 and (len(apart) < 2 or _size(paired) > _size(apart))
    members = paired if is_paired else apart
    _check(variable, members, held)
    units = ((person, name) for name, people in members.items() for person in people)
    number: dict[tuple[int, str | None], int] = {unit: n for n, unit in enumerate(units)}
    compared = {person for person, _ in number}
    left_out = {f'with no value of "{variable}"': seen.people - len(held)}
    others = [some for person, some in held.items() if person not in compared]
    if is_paired:
        left_out["missing from a group"] = len(others)
    else:
        left_out["in more than one group"] = several = sum(len(some) > 1 for some in others)
        left_out["alone in a group"] = len(others) - several
    return Groups(
        variable,
        tuple(members),
        tuple(map(len, members.values())),
        np.array([number.get(cell, NOBODY) for cell in cells], np.intp),
        is_paired,
        tuple(_notes(left_out)),
    )


def _apart(held: Mapping[int, set[str]]) -> Members:
    """The groups of those who have one value."""
    members = defaultdict(list)
    for person, (value, *more) in held.items():
        if not more:
            members[value].append(person)
    return _large_enough(members)


def _paired(held: Mapping[int, set[str]]) -> Members:
    """The groups of those who have every usual value."""
    counts = Counter(value for some in held.values() for value in some)
    usual = {x for x, n in counts.items() if n >= max(MIN_GROUP, MIN_SHARE_OF_PAIRED * len(held))}
    people = [person for person, some in held.items() if usual <= some]
    return _large_enough(dict.fromkeys(usual, people))


def _large_enough(members: Members) -> Members:
    names = sorted(members, key=in_natural_order)
    return {name: members[name] for name in names if len(members[name]) >= MIN_GROUP}


def _size(members: Members) -> int:
    return len(set().union(*members.values()))


def _check(variable: str, members: Members, held: Mapping[int, set[str]]) -> None:
    if len(members) < 2:
        counts = Counter(value for some in held.values() for value in sorted(some))
        listed = ", ".join(f'"{x}" ({n})' for x, n in counts.most_common(VALUES_NAMED))
        several = sum(len(some) > 1 for some in held.values())
        raise Refusal(
            f'Comparing needs two groups of two people or more. "{variable}" has {listed}'
            + (" and more" if len(counts) > VALUES_NAMED else "")
            + (f", with several values for {counted(several, 'person')}." if several else ".")
        )
    if len(members) > MAX_GROUPS:
        raise Refusal(
            f'"{variable}" gives {len(members)} groups, and the limit is {MAX_GROUPS}. Put its '
            "values into bands, such as younger and older."
        )


def _notes(left_out: Mapping[str, int]) -> Iterator[str]:
    for reason, count in left_out.items():
        if count:
            yield f"The comparison leaves out {counted(count, 'person')} {reason}."
