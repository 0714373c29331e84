"""Which event holds each step of a script, while statements and decisions move the steps."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import count

from acquisition.corpus.records import StepKey
from alignment.decisions.in_force import Decisions, StepGroup
from alignment.decisions.ratings import Rating, ratings_in
from alignment.decisions.statements import (
    Also,
    AssignNouns,
    Exclude,
    Name,
    Put,
    Rate,
    Separate,
    Statement,
    shift,
)
from alignment.script.consistency import order_can_hold, steps_of
from alignment.script.structure import Script

MIN_CHANCE_OF_SECOND_CHOICE = 0.1

Chances = Mapping[StepKey, Mapping[str | None, float]]
"""A method's probabilities, by step and event."""


class Arrangement:
    """The places of a script's steps after some statements. Unknown steps are passed over."""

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
        self.ratings: dict[StepKey, Rating] = {}
        """These take the place of the script's own."""
        self._first_ids = {event.id for event in script.events}
        for statement in statements:
            self._follow(statement)

    def obey(self, decisions: Decisions, chances: Chances) -> None:
        """Makes whatever further changes the decisions need."""
        self._put(decisions.left_out, None)
        self._seat(decisions, chances)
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
            case Rate():
                self.ratings.update(ratings_in(statement))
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

    def _seat(self, decisions: Decisions, chances: Chances) -> None:
        """Each group, largest first, takes the first of its choices that breaks no decision.

        Failing that, it gets a new event. Steps that must only stay apart from others choose last,
        the surest first, and are left unassigned instead.
        """
        sides = self._sides(decisions)
        seated: dict[str | None, set[int]] = defaultdict(set)
        orders = list(decisions.ordered(self.event_of))
        # Groups that are yet to be seated count as events of their own, so a new one always works.
        ends: dict[StepKey, Hashable] = {
            step: decisions.group_of[step] for order in orders for step in steps_of(order)
        }
        groups = sorted(decisions.filled_groups, key=lambda group: -len(group.steps))
        loose = sorted(sides.keys() - decisions.group_of.keys())
        loose.sort(key=lambda step: -chances.get(step, {}).get(self.event_of[step], 0))
        for number, group in enumerate([*groups, *(StepGroup({step}) for step in loose)]):
            own = {side for step in group.steps for side in sides.get(step, ())}
            own |= {0, 1} if group.recognised else set()
            # A recognised group shares with no other group that has an order.
            own_ends = () if group.recognised else group.steps & ends.keys()
            for event in self._choices(group, chances):
                if seated[event].isdisjoint([side ^ 1 for side in own]) and (
                    not own_ends or order_can_hold(orders, ends | dict.fromkeys(own_ends, event))
                ):
                    break
            else:
                event = self._spare_id(self.holder(group.steps)) if number < len(groups) else None
            self._put(group.steps, event)
            seated[event] |= own
            ends |= dict.fromkeys(own_ends, event)
            if event and group.label:
                self.labels[event] = group.label

    def _choices(self, group: StepGroup, chances: Chances) -> Iterator[str | None]:
        """The event that holds most of the group, and then those that the method finds likely.

        A recognised group has no second choice, as it would give its name to other steps.
        """
        if holder := self.holder(group.steps):
            yield holder
            totals: Counter[str | None] = Counter()
            for step in () if group.recognised else sorted(group.steps):
                totals.update(chances.get(step))
            needed = MIN_CHANCE_OF_SECOND_CHOICE * len(group.steps)
            yield from (event for event, total in totals.most_common() if event and total >= needed)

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
