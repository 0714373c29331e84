"""How far two reviewers agree, where they differ, and the edits that settle it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from acquisition.corpus.records import StepKey
from alignment.decisions import edits
from alignment.decisions.comparison import later_events
from alignment.decisions.lineage import match
from alignment.decisions.working import Working
from alignment.script.constraints import Before, Unordered
from alignment.script.structure import Description, Event


@dataclass(frozen=True, slots=True)
class Choice:
    """What one reviewer did."""

    words: str
    edit: edits.SingleEdit
    """Makes the shared script follow it."""
    is_followed: bool


@dataclass(frozen=True, slots=True)
class Point:
    """Something that at least one reviewer has differently from the other or the shared script."""

    topic: str
    steps: list[Description]
    choices: tuple[Choice, Choice]
    is_agreed: bool


class Pass:
    """One reviewer's script, seen from the shared one."""

    def __init__(self, working: Working, shared: Working) -> None:
        self.working, self._shared = working, shared
        self.homes = working.homes
        self.events = {event.id: event for event in working.script.events}
        self.in_shared = match(shared.homes, self.homes, {})
        self.from_shared = {theirs: self.events[own] for own, theirs in self.in_shared.items()}
        self._later = later_events(working.script)

    def placing(self, steps: list[StepKey]) -> Choice:
        places = {event and event.id for _, event in map(self._shared.places.__getitem__, steps)}
        if not (event := self.working.places[steps[0]][1]):
            return Choice("not part of the script", edits.LeaveOut(steps=steps), places == {None})
        target = self.in_shared.get(event.id)
        label = None if target else _given_label(event)
        move = edits.Move(steps=steps, event=target, label=label)
        return Choice(f'in "{event.label}"', move, target is not None and places == {target})

    def naming(self, event: Event) -> Choice:
        label = _given_label(own := self.from_shared[event.id])
        edit = edits.Rename(event=event.id, label=label)
        return Choice(f'"{own.label}"', edit, label == _given_label(event))

    def ordering(self, one: Event, other: Event, shared_later: dict[str, set[str]]) -> Choice:
        for first, second in ((one, other), (other, one)):
            if self.from_shared[second.id].id in self._later[self.from_shared[first.id].id]:
                edit = edits.Order(first=first.id, second=second.id)
                return Choice(f'"{first.label}" first', edit, second.id in shared_later[first.id])
        is_free = other.id not in shared_later[one.id] and one.id not in shared_later[other.id]
        return Choice(
            "either order", edits.Order(kind="unorder", first=one.id, second=other.id), is_free
        )

    def ordered_pairs(self) -> Iterator[frozenset[str | None]]:
        """Those whose order the reviewer decided in this pass."""
        inherited = {ruling.name for ruling in self.working.in_base}
        for order in self.working.constraints:
            if isinstance(order, Before | Unordered) and order.name not in inherited:
                yield frozenset(
                    self.in_shared.get(self.homes[s]) for s in (order.first, order.second)
                )


class Agreement:
    def __init__(self, one: Working, other: Working, shared: Working) -> None:
        self._shared = shared
        self._passes = Pass(one, shared), Pass(other, shared)
        self._start = Pass(Working(one.base), shared)
        self._cells: dict[tuple[str | None, str | None], list[StepKey]] = defaultdict(list)
        for step in shared.places:
            if step in one.places and step in other.places:
                self._cells[
                    self._passes[0].homes.get(step), self._passes[1].homes.get(step)
                ].append(step)
        twins = match(self._passes[1].homes, self._passes[0].homes, {})
        self._alike = {(None, None), *twins.items()}
        self.step_count = sum(map(len, self._cells.values()))

    @property
    def share_alike(self) -> float:
        """Of the steps, those in matching events or left out by both."""
        alike = sum(len(steps) for cell, steps in self._cells.items() if cell in self._alike)
        return alike / max(self.step_count, 1)

    @property
    def kappa(self) -> float:
        """Cohen's kappa on "are these two steps one event?", over all pairs of steps."""
        labels = [cell for cell, steps in self._cells.items() for _ in steps]
        one, other = (_pairs(cell[side] for cell in labels if cell[side]) for side in (0, 1))
        both = _pairs(cell for cell in labels if all(cell))
        chance = one * other / max(_pairs([0] * self.step_count), 1)
        return (both - chance) / room if (room := (one + other) / 2 - chance) else 1.0

    @property
    def differences(self) -> list[Point]:
        return [point for point in self._points if not point.is_agreed]

    @property
    def common_edits(self) -> list[edits.SingleEdit]:
        """What both did and the shared script lacks. What neither touched stays as it is there."""
        agreed = (point.choices[0] for point in self._points if point.is_agreed)
        return [choice.edit for choice in agreed if not choice.is_followed]

    @cached_property
    def _points(self) -> list[Point]:
        return [*self._placings(), *self._namings(), *self._orderings()]

    def _placings(self) -> Iterator[Point]:
        one, other = self._passes
        for cell, steps in sorted(self._cells.items(), key=lambda pair: -len(pair[1])):
            if is_agreed := cell in self._alike:
                target = one.in_shared.get(cell[0], "a new event") if cell[0] else None
                steps = [
                    step
                    for step in steps
                    if self._shared.homes.get(step) != target
                    and {self._start.homes.get(step)} != {*cell}
                ]
            if steps:
                shown = [self._shared.places[step][0] for step in steps]
                yield Point("", shown, (one.placing(steps), other.placing(steps)), is_agreed)

    def _namings(self) -> Iterator[Point]:
        one, other = self._passes
        for event in self._events_of_both().values():
            theirs = one.from_shared[event.id], other.from_shared[event.id]
            at_start = self._start.events.get(theirs[0].id)
            if {*map(_given_label, theirs)} != {_given_label(at_start) if at_start else None}:
                choices = one.naming(event), other.naming(event)
                is_agreed = theirs[0].label == theirs[1].label
                yield Point(f'The label of "{event.label}"', [], choices, is_agreed)

    def _orderings(self) -> Iterator[Point]:
        one, other = self._passes
        events, later = self._events_of_both(), later_events(self._shared.script)
        for pair in dict.fromkeys([*one.ordered_pairs(), *other.ordered_pairs()]):
            if len(ends := [event for event in events.values() if event.id in pair]) == 2:
                first, second = ends
                choices = one.ordering(first, second, later), other.ordering(first, second, later)
                topic = f'The order of "{first.label}" and "{second.label}"'
                yield Point(topic, [], choices, choices[0].edit == choices[1].edit)

    def _events_of_both(self) -> dict[str, Event]:
        events = self._shared.script.events
        return {e.id: e for e in events if all(e.id in one.from_shared for one in self._passes)}


def _given_label(event: Event) -> str | None:
    """A label from a step must not get into a decision, which holds no step's text."""
    return event.label if event.label_source is None else None


def _pairs(labels: Iterable[Hashable]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(labels).values())
