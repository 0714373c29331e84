"""A script while statements are applied to it."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import count

from acquisition.corpus.records import StepKey
from alignment.decisions.casting import Casting
from alignment.decisions.rulings import Block, Rulings
from alignment.decisions.statements import Also, Cast, Exclude, Name, Part, Place, Statement
from alignment.script.assembly import assemble
from alignment.script.labels import shorten
from alignment.script.structure import Candidate, Description, Event, Script


class Draft:
    """Statements about steps that the script lacks are passed over."""

    def __init__(self, base: Script) -> None:
        self._base = base
        self._steps: dict[StepKey, Description] = {}
        self._event_of: dict[StepKey, str | None] = {}
        for step, event in base.placements():
            self._steps[key := step.key] = step
            self._event_of[key] = event.id if event else None
        self._was_in = list(self._event_of.values())
        self._sources = {event.id: event.label_source for event in base.events}
        self._labels = {e.id: e.label for e in base.events if e.label_source is None}
        self._vacant = {event.id for event in base.events if not event.descriptions}
        self._casting = Casting(base)

    def apply(self, statement: Statement) -> None:
        match statement:
            case Place(steps, witnesses, event, "shift"):
                self._put(steps, self._holder(witnesses) or event)
            case Place(steps, witnesses, event):
                target = self._holder(witnesses) or event or self._holder(steps)
                self._put(witnesses + steps, target)
            case Part(left, right, event) if event:
                shared = set(map(self._event_of.get, right)) - {None}
                self._put([step for step in left if self._event_of.get(step) in shared], event)
            case Exclude(steps):
                self._put(steps, None)
            case Name(witnesses, event, label, source):
                self._sources[event] = source or self._sources.get(event)
                self._name(self._holder(witnesses) or event, label, may_be_vacant=not witnesses)
            case Also(steps, witnesses, event):
                self._set_second(steps, self._holder(witnesses) or event)
            case Cast():
                self._casting.apply(statement)

    def obey(self, rulings: Rulings) -> list[Place]:
        """Makes whatever further moves the rulings need, and returns them."""
        earlier = dict(self._event_of)
        self._put(rulings.left_out, None)
        self._seat(rulings)
        moved = defaultdict(list)
        for step, event in self._event_of.items():
            if event != earlier[step]:
                moved[event].append(step)
        return [Place(tuple(steps), (), event, "shift") for event, steps in moved.items()]

    def finish(self, rulings: Rulings) -> Script:
        """The draft must obey the rulings by now."""
        for step, second in rulings.second_events.items():
            event = self._holder(second.current.steps) if isinstance(second, Block) else second
            self._set_second([step], event)
        for cast in rulings.casts:
            self._casting.apply(cast)
        events, unassigned = self._events(rulings.checked | rulings.left_out.keys())
        script = assemble(self._base.scenario, events, unassigned, rulings.constraints(self._steps))
        participants = self._casting.participants(script)
        return replace(script, participants=participants, provenance=self._base.provenance)

    def _holder(self, steps: Iterable[StepKey]) -> str | None:
        holders = Counter(filter(None, map(self._event_of.get, steps)))
        return max(sorted(holders), key=holders.__getitem__, default=None)

    def _put(self, steps: Iterable[StepKey], event: str | None) -> None:
        for step in filter(self._event_of.__contains__, steps):
            self._event_of[step] = event
            self._vacant.discard(event or "")

    def _name(self, event: str, label: str | None, *, may_be_vacant: bool) -> None:
        if label is None:
            self._labels.pop(event, None)
            self._vacant.discard(event)
        else:
            self._labels[event] = label
            if may_be_vacant and event not in self._event_of.values():
                self._vacant.add(event)

    def _set_second(self, steps: Iterable[StepKey], event: str | None) -> None:
        for step in filter(self._steps.__contains__, steps):
            self._steps[step] = replace(self._steps[step], also=event)

    def _seat(self, rulings: Rulings) -> None:
        """Each block, largest first, takes its steps' usual event unless a rival sits there."""
        # Side 2n of a parting faces side 2n + 1. Recognised blocks are on both sides of the first.
        sides: dict[StepKey, set[int]] = defaultdict(set)
        for number, apart in enumerate(rulings.partings(self._steps), 1):
            for side, steps in enumerate((apart.left, apart.right), 2 * number):
                for step in steps:
                    sides[step].add(side)
        seated: dict[str | None, set[int]] = defaultdict(set)
        for block in sorted(rulings.blocks, key=lambda block: -len(block.steps)):
            own = {side for step in block.steps & sides.keys() for side in sides[step]}
            own |= {0, 1} if block.recognised else set()
            event = self._holder(block.steps)
            if event is None or any(side ^ 1 in seated[event] for side in own):
                event = self._spare_id(event)
            self._put(block.steps, event)
            seated[event] |= own
            if block.label:
                self._labels[event] = block.label
        for step in sorted(sides.keys() - rulings.block_of.keys()):
            if any(side ^ 1 in seated[self._event_of[step]] for side in sides[step]):
                self._event_of[step] = None
            seated[self._event_of[step]] |= sides[step]

    def _spare_id(self, parent: str | None) -> str:
        taken = {*self._event_of.values(), *self._labels, *(e.id for e in self._base.events)}
        return next(id for n in count(2) if (id := f"{parent or 'e0'}-{n}") not in taken)

    def _events(self, checked: Container[StepKey]) -> tuple[list[Event], list[Description]]:
        members: dict[str | None, list[Description]] = {event: [] for event in sorted(self._vacant)}
        members |= {event: [] for event in self._event_of.values()}
        heirs = {
            event.id: event.id if event.id in members else self._holder(event.keys)
            for event in self._base.events
        }
        gone = heirs.keys() - members.keys()
        for (key, step), was_in in zip(self._steps.items(), self._was_in, strict=True):
            event = self._event_of[key]
            if key in checked:
                step = Description(*key, step.text, 1.0, (), step.also)
            elif event != was_in or (gone and not gone.isdisjoint(dict(step.runners_up))):
                step = _rerated(step, was_in, event, heirs)
            if step.also:
                second = step.also if step.also in members else heirs.get(step.also)
                step = replace(step, also=second if event and second != event else None)
            members[event].append(step)
        unassigned = members.pop(None, [])
        events = [self._event(id, steps) for id, steps in members.items() if id]
        return events, unassigned

    def _event(self, id: str, steps: list[Description]) -> Event:
        if id in self._labels:
            return Event(id, self._labels[id], tuple(steps))
        source = self._sources.get(id)
        if source is None or self._event_of.get(source) != id:
            source = _usual_wording(steps).key
        return Event(id, shorten(self._steps[source].text), tuple(steps), label_source=source)


def _usual_wording(steps: list[Description]) -> Description:
    """The step whose words the others use most, and of those the shortest."""
    words = [set(step.text.casefold().split()) for step in steps]
    uses = Counter(word for step in words for word in step)
    merits = [sum(map(uses.__getitem__, step)) / (len(step) + 2) for step in words]
    return min(zip(steps, merits, strict=True), key=lambda pair: (-pair[1], pair[0].key))[0]


def _rerated(
    step: Description, was_in: str | None, event: str | None, heirs: dict[str, str | None]
) -> Description:
    """The method's probabilities, added up for events that have become one."""
    if step.confidence is None:
        return step
    is_new = event is not None and event not in heirs
    chances: dict[str | None, float] = defaultdict(float)
    chances[home := heirs[was_in] if was_in else None] = step.confidence
    for other in step.runners_up:
        chances[heirs.get(other.event)] += other.probability
    # The method knows nothing of a new event, so a step is as sure there as where it came from.
    own = min(round(chances.pop(home if is_new else event, 0.0), 3), 1.0)
    others = (Candidate(id, round(chance, 3)) for id, chance in chances.items() if id)
    runners_up = tuple(sorted(others, key=lambda other: -other.probability))
    return Description(step.sequence, step.position, step.text, own, runners_up, step.also)
