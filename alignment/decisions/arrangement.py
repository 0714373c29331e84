"""Which event holds each step of a script, while statements and decisions move the steps."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import count

from acquisition.corpus.records import StepKey
from alignment.decisions.in_force import Decisions
from alignment.decisions.statements import (
    Also,
    AssignNouns,
    Exclude,
    Name,
    Put,
    Separate,
    Statement,
    shift,
)
from alignment.script.consistency import order_can_hold, steps_of
from alignment.script.structure import Script


class Arrangement:
    """Statements about steps that the script lacks are passed over."""

    def __init__(self, script: Script, statements: Iterable[Statement]) -> None:
        self.event_of: dict[StepKey, str | None] = {}
        self.second_events: dict[StepKey, str | None] = {}
        for step, event in script.placements():
            self.event_of[key := step.key] = event.id if event else None
            self.second_events[key] = step.also
        self.labels = {e.id: e.label for e in script.events if e.label_source is None}
        self.label_sources = {event.id: event.label_source for event in script.events}
        self.vacant = {event.id for event in script.events if not event.descriptions}
        """The events that wait for their first step."""
        self.participant_of: dict[str, str | None] = {
            noun: one.id for one in script.participants for noun in one.nouns
        }
        self.participant_labels = {one.id: one.label for one in script.participants}
        self._first_ids = {event.id for event in script.events}
        for statement in statements:
            self._follow(statement)

    def obey(self, decisions: Decisions) -> None:
        """Makes whatever further changes the decisions need."""
        self._put(decisions.left_out, None)
        self._seat(decisions)
        for step, second in decisions.second_events.items():
            event = (
                self.holder(decisions.groups[second].steps) if isinstance(second, int) else second
            )
            self._set_second([step], event)
        self.participant_of |= decisions.participant_of
        self.participant_labels |= decisions.participant_labels

    def moves_to(self, event_of: Mapping[StepKey, str | None]) -> list[Put]:
        """The shifts that would take the steps from here to these events."""
        moved = defaultdict(list)
        for step, event in self.event_of.items():
            if event != event_of.get(step):
                moved[event_of.get(step)].append(step)
        return [shift(tuple(steps), event) for event, steps in moved.items()]

    def holder(self, steps: Iterable[StepKey]) -> str | None:
        """The event that holds most of these steps. The least id wins a tie."""
        holders = Counter(filter(None, map(self.event_of.get, steps)))
        return max(sorted(holders), key=holders.__getitem__, default=None)

    def _follow(self, statement: Statement) -> None:
        match statement:
            case Put(steps, witnesses, event, "shift"):
                self._put(steps, self.holder(witnesses) or event)
            case Put(steps, witnesses, event):
                self._put(witnesses + steps, self.holder(witnesses) or event or self.holder(steps))
            case Separate(left, right, event) if event:
                shared = set(map(self.event_of.get, right)) - {None}
                self._put([step for step in left if self.event_of.get(step) in shared], event)
            case Exclude(steps):
                self._put(steps, None)
            case Name(witnesses, event, label, source):
                self.label_sources[event] = source or self.label_sources.get(event)
                self._name(self.holder(witnesses) or event, label, may_be_vacant=not witnesses)
            case Also(steps, witnesses, event):
                self._set_second(steps, self.holder(witnesses) or event)
            case AssignNouns(nouns, participant, label):
                self.participant_of |= dict.fromkeys(nouns, participant)
                self.participant_labels |= {participant: label} if participant else {}

    def _put(self, steps: Iterable[StepKey], event: str | None) -> None:
        for step in filter(self.event_of.__contains__, steps):
            self.event_of[step] = event
            self.vacant.discard(event or "")

    def _name(self, event: str, label: str | None, *, may_be_vacant: bool) -> None:
        if label is None:
            self.labels.pop(event, None)
            self.vacant.discard(event)
        else:
            self.labels[event] = label
            if may_be_vacant and event not in self.event_of.values():
                self.vacant.add(event)

    def _set_second(self, steps: Iterable[StepKey], event: str | None) -> None:
        self.second_events |= {step: event for step in steps if step in self.event_of}

    def _seat(self, decisions: Decisions) -> None:
        """Each group, largest first, takes the event that holds most of its steps.

        It gets a new event if it must stay apart from a group that sits there, or if sharing
        would break an order. A step in no group is left unassigned instead.
        """
        sides = self._sides(decisions)
        seated: dict[str | None, set[int]] = defaultdict(set)
        orders = list(decisions.ordered(self.event_of))
        # Groups that are yet to be seated count as events of their own, so a new one always works.
        ends: dict[StepKey, Hashable] = {
            step: decisions.group_of[step] for order in orders for step in steps_of(order)
        }
        for group in sorted(decisions.filled_groups, key=lambda group: -len(group.steps)):
            own = {side for step in group.steps for side in sides.get(step, ())}
            own |= {0, 1} if group.recognised else set()
            # A recognised group shares with no other group that has an order.
            own_ends = () if group.recognised else group.steps & ends.keys()
            event = self.holder(group.steps)
            if (
                event is None
                or not seated[event].isdisjoint([side ^ 1 for side in own])
                or (own_ends and not order_can_hold(orders, ends | dict.fromkeys(own_ends, event)))
            ):
                event = self._spare_id(event)
            self._put(group.steps, event)
            seated[event] |= own
            ends |= dict.fromkeys(own_ends, event)
            if group.label:
                self.labels[event] = group.label
        for step in sorted(sides.keys() - decisions.group_of.keys()):
            if any(side ^ 1 in seated[self.event_of[step]] for side in sides[step]):
                self.event_of[step] = None
            seated[self.event_of[step]] |= sides[step]

    def _sides(self, decisions: Decisions) -> dict[StepKey, set[int]]:
        """The sides of separations that each step is on. Side 2n faces side 2n + 1.

        Sides 0 and 1 are kept for the recognised groups, which are on both.
        """
        sides: dict[StepKey, set[int]] = defaultdict(set)
        for number, both in enumerate(decisions.separated(self.event_of), 1):
            for side, steps in enumerate(both, 2 * number):
                for step in steps:
                    sides[step].add(side)
        return sides

    def _spare_id(self, parent: str | None) -> str:
        taken = {*self.event_of.values(), *self.labels, *self._first_ids}
        return next(id for n in count(2) if (id := f"{parent or 'e0'}-{n}") not in taken)
