"""A model's revision set against the script as it is now, and accepting it whole or in part."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

from acquisition.corpus.records import StepKey
from alignment.decisions.decision import NewDecision, decide_as_stated
from alignment.decisions.division_realignment import NewId
from alignment.decisions.divisions.division import Division
from alignment.decisions.ratings import Rating, as_statements
from alignment.decisions.realignment import realign
from alignment.decisions.statements import Advise, AssignNouns, Name, Statement, shift
from alignment.decisions.working import WorkingScript
from alignment.revision.changes import Change, Kind, changes_between, count_changes
from alignment.revision.deference import deferring
from alignment.script.advice import REVISED_BY, Advice
from alignment.script.structure import Script
from loomcore.messages.refusal import Refusal


class Proposal:
    """What is left to take from a revision. It never breaks a reviewer's decision, old or new."""

    def __init__(self, working: WorkingScript, revised: Script, new_id: NewId) -> None:
        self._working, self._new_id = working, new_id
        self._seen = {step.key for step, _ in revised.placements()}
        self.model = str(revised.provenance[REVISED_BY])
        # Earlier advice binds no model.
        now = WorkingScript(working.script, replace(working.decisions, advised=set()))
        self.script = realign(now, now, deferring(revised, now), new_id, in_use=True)
        """The script with every change."""

    @cached_property
    def changes(self) -> list[Change]:
        found = changes_between(self._working.script, self.script)
        # A reply with no scenes says nothing about them.
        return [one for one in found if one.kind != Kind.SCENES or self.script.scenes]

    def accept(self, chosen: Collection[Change]) -> NewDecision:
        """One decision that makes these changes, and binds and confirms no step."""
        self._check_scenes(chosen)
        advised = self._advised(chosen)
        places = WorkingScript(self.script).places
        statements = (
            *(shift(_keys(x), x.event.id if x.event else None) for x in chosen if x.flows),
            *self._names(chosen),
            *(said for one in chosen for said in self._structure(one.kind)),
            *as_statements((step, Rating.of(*places[step])) for step in advised),
            Advise(tuple(advised), Advice(self.model, count_changes(chosen))),
        )
        return decide_as_stated(self._working, statements, self._new_id)

    def _check_scenes(self, chosen: Collection[Change]) -> None:
        """Without the event that it starts with, a scene would be cut elsewhere than is shown."""
        if not any(one.kind == Kind.SCENES for one in chosen):
            return
        starts = {scene.events[0] for scene in self.script.scenes}
        left = (x.event for x in self.changes if x.kind == Kind.SPLIT and x not in chosen)
        if missing := next((event for event in left if event and event.id in starts), None):
            raise Refusal(
                f'Nothing was accepted: a scene starts with the new event "{missing.label}". '
                "Tick that too."
            )

    def _advised(self, chosen: Collection[Change]) -> list[StepKey]:
        """The steps of the changed events that will stand where the model has them."""
        homes, proposed = self._working.homes, WorkingScript(self.script).homes
        moved = {key for one in chosen for key in _keys(one)}
        touched = {one.event.id for one in chosen if one.event} | self._working.events_of(moved)
        is_whole = len(chosen) == len(self.changes)
        return [
            key
            for key in self._working.places
            if key in self._seen and (key in moved or homes.get(key) == proposed.get(key))
            if is_whole or key in moved or homes.get(key) in touched
        ]

    def _names(self, chosen: Collection[Change]) -> Iterator[Name]:
        """An event that keeps its label must keep it when the step that gave it moves away."""
        named = [one.event for one in chosen if one.event and one.kind in (Kind.SPLIT, Kind.RENAME)]
        moved = {key for one in chosen for key in _keys(one)}
        losing = {(e.id, e.label) for e in self._working.script.events if e.label_source in moved}
        named += (event for event in self.script.events if (event.id, event.label) in losing)
        return (Name((), event.id, event.label) for event in named if not event.label_source)

    def _structure(self, kind: Kind) -> Iterator[Statement]:
        old, new = self._working.script, self.script
        if kind == Kind.PARTICIPANTS:
            kept = {noun for role in new.participants for noun in role.nouns}
            gone = tuple(noun for x in old.participants for noun in x.nouns if noun not in kept)
            yield from [AssignNouns(gone, None)] if gone else []
            yield from (AssignNouns(role.nouns, role.id, role.label) for role in new.participants)
        elif kind == Kind.TRACKS:
            yield from Division.of(old, "track").changes_to(Division.of(new, "track"))
        elif kind == Kind.SCENES:
            yield from Division.of(old, "scene").changes_to(Division.of(new, "scene"))


def _keys(change: Change) -> tuple[StepKey, ...]:
    return tuple(step.key for step in change.steps)
