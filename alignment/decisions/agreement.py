"""How far two reviewers agree, where they differ, and the edits that settle it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from acquisition.corpus.records import StepKey
from alignment.decisions import edits
from alignment.decisions.comparison import later_events
from alignment.decisions.division_agreement import Passes, scene_points, track_points
from alignment.decisions.matching import match
from alignment.decisions.points import Point, ReviewersChoice
from alignment.decisions.working import WorkingScript
from alignment.script.constraints import Before
from alignment.script.structure import Event

Cell = tuple[str | None, str | None]
"""The ids of a step's event in each of the two passes."""


class CommonEvent(NamedTuple):
    """An event that both reviewers have."""

    theirs: tuple[Event, Event]
    steps: list[StepKey]
    """The steps that both put in it."""
    shared: Event | None
    """The same event in the shared script, unless only the reviewers made it."""

    @property
    def label(self) -> str:
        return (self.shared or self.theirs[0]).label

    @property
    def agreed_label(self) -> str | None:
        one, other = self.theirs
        return _given_label(one) if one.label == other.label else None


class PassScript:
    """One reviewer's script, seen from the shared one."""

    def __init__(self, working: WorkingScript, shared: WorkingScript) -> None:
        self.working, self._shared = working, shared
        self.homes = working.homes
        self.events = {event.id: event for event in working.script.events}
        self.later = later_events(working.script)
        # An event that has kept its id is the same one, even if most of its steps have left.
        stayed = (step for step, _ in self.homes.items() & shared.homes.items())
        self.in_shared = match(shared.homes, self.homes, dict.fromkeys(stayed, len(self.homes)))

    def placement(self, steps: list[StepKey], *, with_label: bool) -> ReviewersChoice:
        places = set(map(self._shared.homes.get, steps))
        if not (event := self.working.places[steps[0]][1]):
            edit = edits.LeaveOut(steps=steps)
            return ReviewersChoice("not part of the script", edit, places == {None})
        target = self.in_shared.get(event.id)
        label = _given_label(event) if with_label and not target else None
        move = edits.Move(steps=steps, event=target, label=label)
        return ReviewersChoice(f'in "{event.label}"', move, bool(target) and places == {target})

    @cached_property
    def decided_pairs(self) -> set[frozenset[str]]:
        """Each two events whose order the reviewer has decided in this pass."""
        base, pairs = self.working.base, set()
        later = later_events(base)
        for order in self.working.decisions.ordered(self.homes):
            first, second = self.homes[order.first], self.homes[order.second]
            if isinstance(order, Before):
                is_inherited = (first, second) in base.fixed_orders
            else:
                is_inherited = {first, second} <= later.keys() and _is_free(later, first, second)
            if not is_inherited:
                pairs.add(frozenset((first, second)))
        return pairs


class Agreement:
    """The comparison of two passes with each other and with the shared script."""

    def __init__(self, one: WorkingScript, other: WorkingScript, shared: WorkingScript) -> None:
        self._shared = shared
        self._passes = PassScript(one, shared), PassScript(other, shared)
        self._start = PassScript(WorkingScript(one.base), shared)
        self._cells: dict[Cell, list[StepKey]] = defaultdict(list)
        for step in shared.places:
            if step in one.places and step in other.places:
                self._cells[one.homes.get(step), other.homes.get(step)].append(step)
        self._twins = match(other.homes, one.homes, {})
        self._alike = {(None, None), *self._twins.items()}
        self.step_count = sum(map(len, self._cells.values()))

    @property
    def share_alike(self) -> float:
        """The share of the steps that stand in matching events, or that both left out."""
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
        # The placements come first and make the new events, so an order needs only its last part.
        return [edits.parts_of(choice.edit)[-1] for choice in agreed if not choice.is_followed]

    @cached_property
    def _points(self) -> list[Point]:
        one, other, start = (each.working.script for each in (*self._passes, self._start))
        scripts = Passes(one, other, start, self._shared.script)
        # Scenes come first, as the edits after them may remove an event or change the order.
        # Other edits move cuts too, but those are told by themselves.
        has_cuts = not all(each.working.decisions.scenes.is_empty for each in self._passes)
        divisions = [*(scene_points(scripts) if has_cuts else ()), *track_points(scripts)]
        return [*divisions, *self._placements(), *self._labels(), *self._orders()]

    @cached_property
    def _common_events(self) -> dict[Cell, CommonEvent]:
        """The common events, but for old ones that the shared script no longer has."""
        one, other = self._passes
        shared = {event.id: event for event in self._shared.script.events}
        common: dict[Cell, CommonEvent] = {}
        for id, event in one.events.items():
            cell = id, self._twins.get(id)
            if cell[1] and (steps := self._cells.get(cell)):
                counterpart = shared.get(one.in_shared.get(id, ""))
                if counterpart or not set(cell) <= self._start.events.keys():
                    common[cell] = CommonEvent((event, other.events[cell[1]]), steps, counterpart)
        return common

    def _placements(self) -> Iterator[Point]:
        for cell, steps in sorted(self._cells.items(), key=lambda pair: -len(pair[1])):
            if is_agreed := cell in self._alike:
                target = self._passes[0].in_shared.get(cell[0], "a new event") if cell[0] else None
                steps = [
                    step
                    for step in steps
                    if self._shared.homes.get(step) != target
                    and {self._start.homes.get(step)} != {*cell}
                ]
            if steps:
                common = self._common_events.get(cell)
                with_label = bool(common and common.agreed_label) or not is_agreed
                one, other = (each.placement(steps, with_label=with_label) for each in self._passes)
                shown = [self._shared.places[step][0] for step in steps]
                yield Point("", shown, (one, other), is_agreed)

    def _labels(self) -> Iterator[Point]:
        for event in self._common_events.values():
            one, other = event.theirs
            at_start = self._start.events.get(one.id) or self._start.events.get(other.id)
            is_agreed = one.label == other.label
            is_changed = {*map(_given_label, event.theirs)} != {at_start and _given_label(at_start)}
            # A new event's agreed label comes with its placement.
            if is_changed and (event.shared or not is_agreed):
                choices = _label_choice(event, one), _label_choice(event, other)
                yield Point(f'The label of "{event.label}"', [], choices, is_agreed)

    def _orders(self) -> Iterator[Point]:
        later, homes = later_events(self._shared.script), self._shared.homes
        decided = [{homes[x.first], homes[x.second]} for x in self._shared.decisions.ordered(homes)]
        for one, other in combinations(self._common_events.values(), 2):
            if any(
                {one.theirs[side].id, other.theirs[side].id} in each.decided_pairs
                for side, each in enumerate(self._passes)
            ):
                first, second = (self._order_choice(side, one, other, later) for side in (0, 1))
                is_agreed = first.edit == second.edit
                # An order that only the sequences give could go with the next edit or realignment.
                if is_agreed and {x.shared and x.shared.id for x in (one, other)} not in decided:
                    first = replace(first, is_followed=False)
                topic = f'The order of "{one.label}" and "{other.label}"'
                yield Point(topic, [], (first, second), is_agreed)

    def _order_choice(
        self, side: int, one: CommonEvent, other: CommonEvent, shared_later: dict[str, set[str]]
    ) -> ReviewersChoice:
        later = self._passes[side].later
        if one.theirs[side].id in later[other.theirs[side].id]:
            one, other = other, one
        is_free = _is_free(later, one.theirs[side].id, other.theirs[side].id)
        words = "either order" if is_free else f'"{one.label}" first'
        first, second = (each.shared.id if each.shared else each.steps[0] for each in (one, other))
        order = edits.Order(kind="unorder" if is_free else "order", first=first, second=second)
        if isinstance(first, str) and isinstance(second, str):
            holds = (
                _is_free(shared_later, first, second) if is_free else second in shared_later[first]
            )
            return ReviewersChoice(words, order, holds)
        missing = (each for each in (one, other) if not each.shared)
        moves = [edits.Move(steps=each.steps, label=each.agreed_label) for each in missing]
        return ReviewersChoice(words, edits.Batch(edits=[*moves, order]), False)


def _label_choice(event: CommonEvent, own: Event) -> ReviewersChoice:
    label, words = _given_label(own), f'"{own.label}"'
    if not event.shared:
        return ReviewersChoice(words, edits.Move(steps=event.steps, label=label), False)
    rename = edits.Rename(event=event.shared.id, label=label)
    return ReviewersChoice(words, rename, label == _given_label(event.shared))


def _is_free(later: dict[str, set[str]], one: str, other: str) -> bool:
    return other not in later[one] and one not in later[other]


def _given_label(event: Event) -> str | None:
    """The label if a reviewer gave it. One from a step must not get into a decision."""
    return event.label if event.label_source is None else None


def _pairs(labels: Iterable[Hashable]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(labels).values())
