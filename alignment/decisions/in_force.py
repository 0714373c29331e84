"""What the decisions in force add up to. Where two disagree, the later one holds."""

from collections.abc import Container, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Annotated, TypeVar

from pydantic import BeforeValidator, PlainSerializer

from acquisition.corpus.records import StepKey
from alignment.decisions.divisions.division import Division
from alignment.decisions.statements import (
    Advise,
    Also,
    AssignNouns,
    Check,
    Exclude,
    Keys,
    Name,
    Put,
    Rank,
    Separate,
    Statement,
    Statements,
)
from alignment.script.advice import Advice
from alignment.script.constraints import (
    Apart,
    Before,
    Constraint,
    NotInScript,
    Together,
    Unordered,
)
from alignment.script.precedence import Precedence

Value = TypeVar("Value")
ByStep = Annotated[
    dict[StepKey, Value],
    PlainSerializer(lambda values: [(*step, value) for step, value in values.items()]),
    BeforeValidator(
        lambda rows: {(sequence, position): value for sequence, position, value in rows}
    ),
]
"""A step can't be a key in JSON, so a checkpoint holds these as rows."""

NAME = "a reviewer's decision"
"""Constraints from decisions never contradict each other, so no message must tell them apart."""


@dataclass
class StepGroup:
    """Steps that must share an event, and what was said about that event."""

    steps: set[StepKey] = field(default_factory=set)
    label: str | None = None
    confirmed: bool = False
    recognised: bool = False
    """A reviewer has named, confirmed or ordered it, so it stays apart from others like it."""


@dataclass
class Decisions:
    """The sum of some decisions. A group of steps is known by its index in `groups`."""

    count: int = 0
    pending: Statements = ()
    """What the script doesn't show yet: newer statements, and the reversals of undone ones."""
    groups: list[StepGroup] = field(default_factory=list)
    group_of: ByStep[int] = field(default_factory=dict)
    left_out: set[StepKey] = field(default_factory=set)
    checked: set[StepKey] = field(default_factory=set)
    suggested: set[StepKey] = field(default_factory=set)
    """The steps that were moved beside others without being bound to them."""
    advised: set[StepKey] = field(default_factory=set)
    """The steps that stay where they are on a model's advice. Any reviewer's decision wins."""
    advice: list[Advice] = field(default_factory=list)
    second_events: ByStep[int | str | None] = field(default_factory=dict)
    """A group, or the id of an event that had no steps."""
    orders: list[tuple[int, int, bool]] = field(default_factory=list)
    """Two groups, and whether the first comes before the second or they have no order."""
    separations: list[tuple[Keys, Keys]] = field(default_factory=list)
    freed: ByStep[int] = field(default_factory=dict)
    """How many of the first separations no longer apply to a step, as it has been moved since."""
    participant_of: dict[str, str | None] = field(default_factory=dict)
    participant_labels: dict[str, str] = field(default_factory=dict)
    tracks: Division = field(default_factory=lambda: Division("track"))
    scenes: Division = field(default_factory=lambda: Division("scene"))

    @classmethod
    def from_constraints(
        cls, constraints: Sequence[Constraint], assigned: Container[StepKey]
    ) -> "Decisions":
        """The constraints must be consistent. `assigned` are the steps that stand in events."""
        decisions = cls()
        kinds = [Together, NotInScript, Apart, Before, Unordered]
        for constraint in sorted(constraints, key=lambda one: kinds.index(type(one))):
            decisions._add_constraint(constraint, assigned)
        return decisions

    def then(self, decided: Iterable[Statements], pending: Iterable[Statement]) -> "Decisions":
        """A copy with these further decisions, and with more for the script to catch up on."""
        after = Decisions(**{name: copy(value) for name, value in vars(self).items()})
        after.groups = [replace(group, steps=set(group.steps)) for group in self.groups]
        after.pending += tuple(pending)
        for statements in decided:
            after.count += 1
            after.tracks, after.scenes = (
                after.tracks.then(statements),
                after.scenes.then(statements),
            )
            for statement in statements:
                after._add(statement)
        return after

    @property
    def filled_groups(self) -> list[StepGroup]:
        """The groups that still have steps, in the order in which they were first decided."""
        return [self.groups[number] for number in dict.fromkeys(self.group_of.values())]

    def constraints(self, known: Container[StepKey]) -> list[Constraint]:
        """What the decisions require of the known steps, as hints for an induction method."""
        present = [(group, _among(group.steps, known)) for group in self.filled_groups]
        recognised = [min(steps) for group, steps in present if steps and group.recognised]
        left_out = _among(self.left_out, known)
        return [
            *(Together(NAME, steps) for _, steps in present if steps),
            *([NotInScript(NAME, left_out)] if left_out else []),
            *(Apart(NAME, *map(frozenset, sides)) for sides in self.separated(known)),
            *(
                Apart(NAME, frozenset([step]), frozenset(recognised[:index]))
                for index, step in enumerate(recognised[1:], 1)
            ),
            *self.ordered(known),
        ]

    def separated(self, known: Container[StepKey]) -> Iterator[tuple[list[StepKey], ...]]:
        """The sides of each separation of known steps, without those that were joined again."""
        group = self.group_of.get
        for left, right in self.standing_separations():
            rejoined = set(map(group, left)).intersection(map(group, right)) - {None}
            one = [step for step in left if step in known and group(step) not in rejoined]
            other = [step for step in right if step in known and group(step) not in rejoined]
            if one and other:
                yield one, other

    def standing_separations(self) -> Iterator[tuple[Keys, Keys]]:
        """The sides of each separation, without the steps that were moved since."""
        for index, (left, right) in enumerate(self.separations):
            if not self.freed.keys().isdisjoint(left + right):
                left = tuple(step for step in left if self.freed.get(step, 0) <= index)
                right = tuple(step for step in right if self.freed.get(step, 0) <= index)
            yield left, right

    def ordered(self, known: Container[StepKey]) -> Iterator[Before | Unordered]:
        """The orders among known steps, latest first, without those that a later one rules out."""
        ends = {number for order in self.orders for number in order[:2]}
        witness = {n: min(_among(self.groups[n].steps, known), default=None) for n in ends}
        order = Precedence(len(self.groups))
        for first, second, is_ordered in reversed(self.orders):
            if first == second or not (self.groups[first].steps and self.groups[second].steps):
                continue
            fits = (order.add if is_ordered else order.keep_unordered)(first, second)
            if fits and (one := witness[first]) and (other := witness[second]):
                yield (Before if is_ordered else Unordered)(NAME, one, other)

    def _add(self, statement: Statement) -> None:
        match statement:
            case Put(steps, witnesses, _, "shift"):
                self.suggested.update(steps if witnesses else ())
            case Put(steps, witnesses, _, force):
                self._free(steps if force == "move" else ())
                self._join(witnesses + steps)
            case Separate(left, right):
                self._separate(left, right)
            case Exclude(steps):
                self._free(steps)
                self.left_out.update(steps)
            case Name(witnesses, _, label) if witnesses:
                self.groups[self._recognise(witnesses)].label = label
            case Check(steps, whole_event):
                self.checked.update(steps)
                if whole_event:
                    self.groups[self._recognise(steps)].confirmed = True
            case Also(steps, witnesses, event):
                second = self._recognise(witnesses) if witnesses else event
                self.second_events |= dict.fromkeys(steps, second)
            case Rank(first, second, is_ordered):
                self._recognise(first)
                other = self._recognise(second)
                self.orders.append((self.group_of[first[0]], other, is_ordered))
            case Advise(steps, advice):
                self.advised.update(steps)
                self.advice.append(advice)
            case AssignNouns(nouns, participant, label):
                self.participant_of |= dict.fromkeys(nouns, participant)
                self.participant_labels |= {participant: label} if participant else {}

    def _add_constraint(self, constraint: Constraint, assigned: Container[StepKey]) -> None:
        """Unlike a reviewer's order, a constraint's doesn't keep its events apart from others."""
        match constraint:
            case Together(_, steps):
                self._join(tuple(sorted(steps)))
                self.checked |= steps
            case Apart(_, left, right):
                self.separations.append((tuple(left), tuple(right)))
            case NotInScript(_, steps):
                self.left_out |= steps
            case Before(_, first, second):
                self.orders.append((self._join((first,)), self._join((second,)), True))
                self.checked |= {first, second}
            case Unordered(_, one, other) if all(
                step in self.group_of or (step in assigned and step not in self.left_out)
                for step in (one, other)
            ):
                self.orders.append((self._join((one,)), self._join((other,)), False))

    def _free(self, steps: Keys) -> None:
        for step in steps:
            self.freed[step] = len(self.separations)
            self.left_out.discard(step)
            self.checked.discard(step)
            self._leave_group(step)

    def _leave_group(self, step: StepKey) -> None:
        if step in self.group_of:
            self.groups[self.group_of.pop(step)].steps.remove(step)

    def _join(self, steps: Keys) -> int:
        """Makes one group of the steps and their groups. The first label among them wins."""
        numbers = list(dict.fromkeys(self.group_of[s] for s in steps if s in self.group_of))
        earlier = [self.groups[number] for number in numbers]
        if not numbers:
            numbers.append(len(self.groups))
            self.groups.append(StepGroup())
        kept = max(numbers, key=lambda number: len(self.groups[number].steps))
        group = self.groups[kept]
        group.label = next((one.label for one in earlier if one.label), None)
        group.recognised = any(one.recognised for one in earlier)
        group.confirmed = any(one.confirmed for one in earlier)
        for number in set(numbers) - {kept}:
            steps += self._dissolve(number, kept)
        self.left_out.difference_update(steps)
        self.group_of |= dict.fromkeys(steps, kept)
        group.steps.update(steps)
        return kept

    def _dissolve(self, number: int, heir: int) -> Keys:
        """Hands a group's orders and second events to its heir, and returns its steps."""
        group, self.groups[number] = self.groups[number], StepGroup()
        if group.recognised:
            new = {number: heir}
            self.orders = [(new.get(a, a), new.get(b, b), kind) for a, b, kind in self.orders]
            self.second_events |= {
                s: heir for s, own in self.second_events.items() if own == number
            }
        return tuple(group.steps)

    def _recognise(self, witnesses: Keys) -> int:
        number = self._join(witnesses)
        self.groups[number].recognised = True
        return number

    def _separate(self, left: Keys, right: Keys) -> None:
        shared = set(map(self.group_of.get, right)) - {None}
        if leaving := tuple(step for step in left if self.group_of.get(step) in shared):
            for step in leaving:
                self._leave_group(step)
            self._join(leaving)
        self.separations.append((left, right))


def _among(steps: Iterable[StepKey], known: Container[StepKey]) -> frozenset[StepKey]:
    return frozenset(filter(known.__contains__, steps))
