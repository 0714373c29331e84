"""From an edit, which speaks of the script on a screen, to statements about steps."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass

from acquisition.corpus.records import StepKey
from alignment.decisions import edits
from alignment.decisions.doubt import sure_steps
from alignment.decisions.statements import (
    Also,
    Cast,
    Check,
    Exclude,
    Keys,
    Name,
    Part,
    Place,
    Rank,
    Statement,
    join,
)
from alignment.decisions.wording import match_template
from alignment.decisions.working import Working
from alignment.script.structure import Event, Participant
from loomcore.messages.refusal import Refusal

WITNESSES = 3


@dataclass
class Planner:
    working: Working
    new_id: Callable[[str], str]
    """Gives an id, with this prefix, that the scenario has never used."""

    def plan(self, edit: edits.SingleEdit) -> Iterator[Statement]:
        plan_kind: Callable[..., Iterator[Statement]] = getattr(self, f"_{edit.kind}")
        return plan_kind(edit)

    def _move(self, edit: edits.Move) -> Iterator[Statement]:
        steps = self._known(edit.steps)
        target = self._event(edit.event) if edit.event else None
        yield from self._place(steps, target, edit.label)
        yield Check(steps)

    def _suggest(self, edit: edits.Suggest) -> Iterator[Statement]:
        rulings, beside = self.working.rulings, self._known([edit.beside])
        steps = self._known(edit.steps)
        free = tuple(s for s in steps if s not in rulings.block_of and s not in rulings.left_out)
        event = self.working.places[beside[0]][1]
        yield Place(free, beside, event.id if event else None, "shift")

    def _merge(self, edit: edits.Merge) -> Iterator[Statement]:
        target, *others = map(self._event, dict.fromkeys(edit.events))
        if not others:
            raise Refusal("Choose two or more events to merge.")
        steps = tuple(step for event in others for step in event.keys)
        yield join(steps, target.keys, target.id)
        yield from (Name((), other.id, None) for other in others if not other.descriptions)
        given = (event.label for event in (target, *others) if event.label_source is None)
        if label := next(given, None):
            yield Name((target.keys + steps)[:1], target.id, label)

    def _split(self, edit: edits.Split) -> Iterator[Statement]:
        event, steps = self._event(edit.event), self._known(edit.steps)
        if not set(steps) < set(event.keys):
            raise Refusal(f'To split "{event.label}", choose some of its steps, but not all.')
        yield join(event.keys)
        yield from self._place(steps, None, edit.label)

    def _rename(self, edit: edits.Rename) -> Iterator[Statement]:
        event = self._event(edit.event) if edit.label else self._filled(edit.event)
        yield Name(self._witnesses(event), event.id, edit.label)

    def _add_event(self, edit: edits.AddEvent) -> Iterator[Statement]:
        yield Name((), self.new_id("e"), edit.label)

    def _leave_out(self, edit: edits.LeaveOut) -> Iterator[Statement]:
        events = list(map(self._event, edit.events))
        steps = self._known([*edit.steps, *(step for event in events for step in event.keys)])
        yield from self._keep_sources(steps)
        yield from [Exclude(steps)] if steps else []
        yield from (Name((), event.id, None) for event in events if not event.descriptions)

    def _second_event(self, edit: edits.SecondEvent) -> Iterator[Statement]:
        steps = self._known(edit.steps)
        second = self._event(edit.event) if edit.event else None
        for event, held in self._by_event(steps):
            if second and (event is None or event is second):
                raise Refusal(
                    "Move the step to its first event, then choose another as its second."
                )
            if second and event:
                yield join(held, self._witnesses(event, held))
        yield Also(steps, self._witnesses(second) if second else (), edit.event)

    def _order(self, edit: edits.Order) -> Iterator[Statement]:
        first, second = self._filled(edit.first), self._filled(edit.second)
        if first is second:
            raise Refusal("Choose two different events to order.")
        yield Rank(self._witnesses(first), self._witnesses(second), edit.kind == "order")

    _unorder = _order

    def _confirm(self, edit: edits.Confirm) -> Iterator[Statement]:
        for event in map(self._filled, edit.events):
            yield Check(event.keys, whole_event=True)
        for holder, held in self._by_event(self._known(edit.steps)):
            if holder:
                yield join(held, self._witnesses(holder, held))
                yield Check(held)
            else:
                yield Exclude(held)

    def _accept(self, edit: edits.Accept) -> Iterator[Statement]:
        for event in map(self._filled, edit.events):
            sure = (step.key for step in sure_steps(event))
            yield Check(tuple(dict.fromkeys((*self._witnesses(event), *sure))), whole_event=True)

    def _same(self, edit: edits.Answer) -> Iterator[Statement]:
        left, right = self._known(edit.left), self._known(edit.right)
        is_new = not self.working.events_of(left + right)
        yield join(left, right, self.new_id("e") if is_new else None)

    def _different(self, edit: edits.Answer) -> Iterator[Statement]:
        left, right = self._known(edit.left), self._known(edit.right)
        if both := set(left) & set(right):
            raise Refusal(f"The {min(both)} is on both sides.")
        shared = self.working.events_of(left) & self.working.events_of(right)
        yield Part(left, right, self.new_id("e") if shared else None)

    def _template(self, edit: edits.Template) -> Iterator[Statement]:
        for label, event, steps in match_template(edit.labels, self.working.script):
            if event:
                yield Name(self._witnesses(event), event.id, label)
            elif steps:
                id = self.new_id("e")
                yield Place(steps, (), id, "move")
                yield Name(steps, id, label)
            else:
                yield Name((), self.new_id("e"), label)

    def _adopt_sets(self, edit: edits.AdoptSets) -> Iterator[Statement]:
        """Each set takes over the event that holds most of it, unless a larger set has."""
        taken: set[str] = set()
        for label, given in sorted(edit.sets.items(), key=lambda pair: -len(pair[1])):
            steps = self._known(given)
            holders = sorted(self._by_event(steps), key=lambda pair: -len(pair[1]))
            free = (event.id for event, _ in holders if event and event.id not in taken)
            taken.add(id := next(free, None) or self.new_id("e"))
            yield Place(steps, (), id, "move")
            yield Name(steps, id, label)
            yield Check(steps)
        yield from [Exclude(self._known(edit.left_out))] if edit.left_out else []

    def _move_nouns(self, edit: edits.MoveNouns) -> Iterator[Statement]:
        nouns = tuple(dict.fromkeys(edit.nouns))
        yield from self._keep_other_nouns(nouns)
        if edit.participant:
            role = self._participant(edit.participant)
            yield Cast(tuple(dict.fromkeys(role.nouns + nouns)), role.id, edit.label or role.label)
        else:
            yield Cast(nouns, self.new_id("p"), edit.label or nouns[0])

    def _leave_out_nouns(self, edit: edits.LeaveOutNouns) -> Iterator[Statement]:
        yield from self._keep_other_nouns(edit.nouns)
        yield Cast(tuple(edit.nouns), None)

    def _rename_participant(self, edit: edits.RenameParticipant) -> Iterator[Statement]:
        role = self._participant(edit.participant)
        yield Cast(role.nouns, role.id, edit.label)

    def _keep_other_nouns(self, leaving: Container[str]) -> Iterator[Cast]:
        for role in self.working.script.participants:
            rest = tuple(noun for noun in role.nouns if noun not in leaving)
            if rest and rest != role.nouns:
                yield Cast(rest, role.id, rest[0] if role.label in leaving else role.label)

    def _place(self, steps: Keys, target: Event | None, label: str | None) -> Iterator[Statement]:
        id = target.id if target else self.new_id("e")
        # The witnesses outnumber the steps, so that a realignment moves the steps and not them.
        witnesses = self._witnesses(target, steps, 2 * len(steps) + 1) if target else ()
        yield from self._keep_sources(steps)
        yield Place(steps, witnesses, id, "move")
        for source, held in self._by_event(steps):
            if source and source is not target and (staying := self._witnesses(source, held)):
                yield Part(held, staying)
        if target and not witnesses and target.label_source is None:
            label = label or target.label
        if label:
            yield Name(steps[:1], id, label)

    def _keep_sources(self, leaving: Keys) -> Iterator[Statement]:
        """An event's label and order stay with it when its witnesses leave."""
        for source, held in self._by_event(leaving):
            if source and (recognised := self._recognised(source)) and recognised <= set(held):
                yield join(self._witnesses(source, held), (min(recognised),))

    def _witnesses(self, event: Event, but: Keys = (), count: int = WITNESSES) -> Keys:
        """The steps to know an event by: those that decisions have placed, then the surest."""
        placed, recognised, skipped = self.working.rulings.block_of, self._recognised(event), {*but}
        ranked = sorted(
            (key not in recognised, key not in placed, -(step.confidence or 0), key)
            for step in event.descriptions
            if (key := step.key) not in skipped
        )
        return tuple(row[-1] for row in ranked[:count])

    def _recognised(self, event: Event) -> set[StepKey]:
        block_of = self.working.rulings.block_of
        return {step for step in event.keys if step in block_of and block_of[step].recognised}

    def _by_event(self, steps: Iterable[StepKey]) -> list[tuple[Event | None, Keys]]:
        held = defaultdict(list)
        for step in steps:
            event = self.working.places[step][1]
            held[event and event.id].append(step)
        return [(self.working.places[keys[0]][1], tuple(keys)) for keys in held.values()]

    def _known(self, steps: Iterable[StepKey]) -> Keys:
        keys = tuple(dict.fromkeys(steps))
        if missing := [step for step in keys if step not in self.working.places]:
            raise Refusal(f"The script has no {missing[0]}. Reload the page to see it as it is.")
        return keys

    def _event(self, id: str) -> Event:
        if event := next((one for one in self.working.script.events if one.id == id), None):
            return event
        raise Refusal(f'The script has no event "{id}". Reload the page to see it as it is.')

    def _filled(self, id: str) -> Event:
        if not (event := self._event(id)).descriptions:
            raise Refusal(f'"{event.label}" has no steps yet. Move some to it first.')
        return event

    def _participant(self, id: str) -> Participant:
        if role := next((one for one in self.working.script.participants if one.id == id), None):
            return role
        raise Refusal(f'The script has no participant "{id}". Reload the page to see it as it is.')
