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
        kept = self.unit != NOBODY
        return means_by(self.unit[kept], values[kept], sum(self.sizes))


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
    counts = Counter(value for some in held.values() for value in some)
    names = {value for value, count in counts.items() if count >= MIN_GROUP}
    is_paired = len(names) > 1 and 2 * sum(names <= some for some in held.values()) > len(held)
    fitting = [p for p, some in held.items() if (names <= some if is_paired else len(some) == 1)]
    every = {x: [p for p in fitting if x in held[p]] for x in sorted(names, key=in_natural_order)}
    members = {name: people for name, people in every.items() if len(people) >= MIN_GROUP}
    _check(variable, members, len(counts))
    units = ((person, name) for name, people in members.items() for person in people)
    number: dict[tuple[int, str | None], int] = {unit: n for n, unit in enumerate(units)}
    compared = {person for person, _ in number}
    left_out = {
        f'with no value of "{variable}"': seen.people - len(held),
        "missing from a group" if is_paired else "in more than one group": len(held) - len(fitting),
        "alone in a group": len(fitting) - len(compared),
    }
    return Groups(
        variable,
        tuple(members),
        tuple(map(len, members.values())),
        np.array([number.get(cell, NOBODY) for cell in cells], np.intp),
        is_paired,
        tuple(_notes(left_out)),
    )


def _check(variable: str, members: Members, value_count: int) -> None:
    if len(members) < 2:
        raise Refusal(
            f'"{variable}" has {counted(value_count, "value")} among this script\'s sequences, and '
            f"gives {counted(len(members), 'group')} of two people or more. Comparing needs two."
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
