"""Planning an edit, which speaks of the script on a screen, into statements about steps."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass

from acquisition.corpus.records import StepKey
from alignment.decisions import edits
from alignment.decisions.divisions.edits import SceneEdit, TrackEdit
from alignment.decisions.scene_planner import ScenePlanner
from alignment.decisions.statements import (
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
    join,
    shift,
)
from alignment.decisions.track_planner import TrackPlanner
from alignment.decisions.wording import match_template
from alignment.decisions.working import WorkingScript, sure_steps
from alignment.script.structure import Event, Participant
from loomcore.messages.refusal import Refusal

WITNESSES = 3


@dataclass(frozen=True)
class Planner:
    """Plans edits of one working script, and refuses those that don't fit it."""

    working: WorkingScript
    new_id: Callable[[str], str]
    """Gives an id, with this prefix, that the scenario has never used."""

    def plan(self, edit: edits.SingleEdit) -> Iterator[Statement]:
        match edit:
            case edits.Move():
                yield from self._move(edit)
            case edits.Suggest():
                yield self._suggest(edit)
            case edits.Merge():
                yield from self._merge(edit)
            case edits.Split():
                yield from self._split(edit)
            case edits.Rename(event=id, label=label):
                event = self._event(id) if label else self._filled(id)
                yield Name(self._witnesses(event), id, label)
            case edits.AddEvent(label=label):
                yield Name((), self.new_id("e"), label)
            case edits.LeaveOut():
                yield from self._leave_out(edit)
            case edits.SecondEvent():
                yield from self._second_event(edit)
            case edits.Order():
                yield self._order(edit)
            case edits.Confirm():
                yield from self._confirm(edit)
            case edits.Accept():
                yield from map(self._accept, edit.events)
            case edits.Answer():
                yield self._same(edit) if edit.kind == "same" else self._different(edit)
            case edits.Template():
                yield from self._template(edit)
            case edits.AdoptSets():
                yield from self._adopt_sets(edit)
            case edits.MoveNouns():
                yield from self._move_nouns(edit)
            case edits.LeaveOutNouns(nouns=nouns):
                yield from self._keep_other_nouns(nouns)
                yield AssignNouns(tuple(nouns), None)
            case edits.RenameParticipant(participant=id, label=label):
                yield AssignNouns(self._participant(id).nouns, id, label)
            case _ if isinstance(edit, TrackEdit):
                yield from TrackPlanner(self.working, self.new_id).plan(edit)
            case _ if isinstance(edit, SceneEdit):
                yield from ScenePlanner(self.working, self.new_id).plan(edit)

    def _move(self, edit: edits.Move) -> Iterator[Statement]:
        steps = self._known(edit.steps)
        target = self._event(edit.event) if edit.event else None
        yield from self._place(steps, target, edit.label)
        yield Check(steps)

    def _suggest(self, edit: edits.Suggest) -> Statement:
        decided, beside = self.working.decisions, self._known([edit.beside])
        steps = self._known(edit.steps)
        free = tuple(s for s in steps if s not in decided.group_of and s not in decided.left_out)
        event = self.working.places[beside[0]][1]
        return shift(free, event.id if event else None, beside)

    def _merge(self, edit: edits.Merge) -> Iterator[Statement]:
        target, *others = map(self._event, dict.fromkeys(edit.events))
        if not others:
            raise Refusal("Choose two or more events to merge.")
        steps = tuple(step for event in others for step in event.keys)
        yield join(steps, target.keys, target.id)
        yield from (Name((), other.id, None) for other in others if not other.descriptions)
        # The target keeps its label. Witnesses make that override the others' given labels.
        is_named = any(event.label_source is None for event in (target, *others))
        witnesses = (target.keys + steps)[:1] if is_named else ()
        label = None if target.label_source else target.label
        yield Name(witnesses, target.id, label, target.label_source)

    def _split(self, edit: edits.Split) -> Iterator[Statement]:
        event, steps = self._event(edit.event), self._known(edit.steps)
        if not set(steps) < set(event.keys):
            raise Refusal(f'To split "{event.label}", choose some of its steps, but not all.')
        yield join(event.keys)
        yield from self._place(steps, None, edit.label)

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

    def _order(self, edit: edits.Order) -> Statement:
        first, second = self._filled(edit.first), self._filled(edit.second)
        if first is second:
            raise Refusal("Choose two different events to order.")
        return Rank(self._witnesses(first), self._witnesses(second), edit.kind == "order")

    def _confirm(self, edit: edits.Confirm) -> Iterator[Statement]:
        for event in map(self._filled, edit.events):
            yield Check(event.keys, whole_event=True)
        for holder, held in self._by_event(self._known(edit.steps)):
            if holder:
                yield join(held, self._witnesses(holder, held))
                yield Check(held)
            else:
                yield Exclude(held)

    def _accept(self, id: str) -> Statement:
        event = self._filled(id)
        sure = (step.key for step in sure_steps(event))
        return Check(tuple(dict.fromkeys((*self._witnesses(event), *sure))), whole_event=True)

    def _same(self, edit: edits.Answer) -> Statement:
        left, right = self._known(edit.left), self._known(edit.right)
        is_new = not self.working.events_of(left + right)
        return join(left, right, self.new_id("e") if is_new else None)

    def _different(self, edit: edits.Answer) -> Statement:
        left, right = self._known(edit.left), self._known(edit.right)
        if both := set(left) & set(right):
            raise Refusal(f"The {min(both)} is on both sides.")
        shared = self.working.events_of(left) & self.working.events_of(right)
        return Separate(left, right, self.new_id("e") if shared else None)

    def _template(self, edit: edits.Template) -> Iterator[Statement]:
        for label, event, steps in match_template(edit.labels, self.working.script):
            if event:
                yield Name(self._witnesses(event), event.id, label)
            elif steps:
                id = self.new_id("e")
                yield Put(steps, (), id, "move")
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
            yield Put(steps, (), id, "move")
            yield Name(steps, id, label)
            yield Check(steps)
        yield from [Exclude(self._known(edit.left_out))] if edit.left_out else []

    def _move_nouns(self, edit: edits.MoveNouns) -> Iterator[Statement]:
        nouns = tuple(dict.fromkeys(edit.nouns))
        yield from self._keep_other_nouns(nouns)
        if edit.participant:
            role = self._participant(edit.participant)
            yield AssignNouns(
                tuple(dict.fromkeys(role.nouns + nouns)), role.id, edit.label or role.label
            )
        else:
            yield AssignNouns(nouns, self.new_id("p"), edit.label or nouns[0])

    def _keep_other_nouns(self, leaving: Container[str]) -> Iterator[AssignNouns]:
        for role in self.working.script.participants:
            rest = tuple(noun for noun in role.nouns if noun not in leaving)
            if rest and rest != role.nouns:
                yield AssignNouns(rest, role.id, rest[0] if role.label in leaving else role.label)

    def _place(self, steps: Keys, target: Event | None, label: str | None) -> Iterator[Statement]:
        id = target.id if target else self.new_id("e")
        # The witnesses outnumber the steps, so that a realignment moves the steps and not them.
        witnesses = self._witnesses(target, steps, 2 * len(steps) + 1) if target else ()
        yield from self._keep_sources(steps)
        yield Put(steps, witnesses, id, "move")
        for source, held in self._by_event(steps):
            if source and source is not target and (staying := self._witnesses(source, held)):
                yield Separate(held, staying)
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
        """The steps to know an event by: first those that decisions placed, then the surest."""
        placed = self.working.decisions.group_of
        recognised, skipped = self._recognised(event), set(but)
        ranked = sorted(
            (key not in recognised, key not in placed, -(step.confidence or 0), key)
            for step in event.descriptions
            if (key := step.key) not in skipped
        )
        return tuple(row[-1] for row in ranked[:count])

    def _recognised(self, event: Event) -> set[StepKey]:
        groups, group_of = self.working.decisions.groups, self.working.decisions.group_of
        return {s for s in event.keys if s in group_of and groups[group_of[s]].recognised}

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

    def _event(self, id: str | StepKey) -> Event:
        """The event with this id, or the one that holds this step."""
        if isinstance(id, StepKey):
            if holder := self.working.places[self._known([id])[0]][1]:
                return holder
            raise Refusal(f"The {id} is in no event. Move it to one first.")
        return self.working.event(id)

    def _filled(self, id: str | StepKey) -> Event:
        if not (event := self._event(id)).descriptions:
            raise Refusal(f'"{event.label}" has no steps yet. Move some to it first.')
        return event

    def _participant(self, id: str) -> Participant:
        if role := next((one for one in self.working.script.participants if one.id == id), None):
            return role
        raise Refusal(f'The script has no participant "{id}". Reload the page to see it as it is.')
