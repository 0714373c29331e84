"""Turning an edit into a decision: its statements, their reversal, and what they touch."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from acquisition.corpus.records import StepKey
from alignment.decisions.edits import Batch, Edit, mentioned
from alignment.decisions.limits import refuse_if_too_large
from alignment.decisions.planning import Planner
from alignment.decisions.statements import Also, Cast, Name, Part, Place, Statement, Statements
from alignment.decisions.working import Ruling, Working
from loomcore.messages.refusal import Refusal


@dataclass(frozen=True)
class Outcome:
    ruling: Ruling
    working: Working
    steps: set[StepKey]
    """The steps that the edit names or moves."""
    ids: set[str]
    """The events and participants that the edit names or changes."""


def decide(before: Working, edit: Edit, number: int, new_id: Callable[[str], str]) -> Outcome:
    refuse_if_too_large(edit, before)
    # Further moves are spelled out, so that each replay reaches the script that the author saw.
    statements: Statements = tuple(before.further_moves)
    planner = Planner(before, new_id)
    for single in edit.edits if isinstance(edit, Batch) else [edit]:
        if not (planned := tuple(planner.plan(single))):
            raise Refusal("The edit names nothing to change. Choose some steps or events.")
        known = {None, *(event.id for event in planner.working.script.events)}
        statements += planned
        planner.working = before.then(Ruling(number, statements))
        if moves := planner.working.further_moves:
            known |= {said.event for said in planned if isinstance(said, Place | Part)}
            statements += tuple(
                move if move.event in known else replace(move, event=new_id("e")) for move in moves
            )
            planner.working = before.then(Ruling(number, statements))
    after = planner.working
    was_in, is_in = before.homes, after.homes
    moved = {step for step, _ in was_in.items() ^ is_in.items()}
    changed = before.events_of(moved) | after.events_of(moved)
    ruling = Ruling(number, statements, tuple(_reversal(before, after, moved)))
    changed |= {said.event for said in ruling.reversal if isinstance(said, Name)}
    changed |= {s.participant for s in statements if isinstance(s, Cast) and s.participant}
    steps, ids = mentioned(edit, before.script.participants)
    return Outcome(ruling, after, steps | moved, ids | changed)


def _reversal(before: Working, after: Working, moved: set[StepKey]) -> Iterator[Statement]:
    homes, seconds = defaultdict(list), defaultdict(list)
    for key, (step, _) in before.places.items():
        if key in moved:
            homes[before.homes.get(key)].append(key)
        if step.also != after.places[key][0].also:
            seconds[step.also].append(key)
    yield from (Place(tuple(steps), (), home, "shift") for home, steps in homes.items())
    yield from (Also(tuple(steps), (), second) for second, steps in seconds.items())
    old, new = _namings(before), _namings(after)
    for event in sorted(old.keys() | new.keys()):
        if old.get(event) != new.get(event):
            yield old[event][0] if event in old else Name((), event, None)
    yield from _recast(before, after)


def _namings(working: Working) -> dict[str, tuple[Name, bool]]:
    """A label from a step is given by its source, as a decision holds no step's text."""
    return {
        event.id: (
            Name((), event.id, None if event.label_source else event.label, event.label_source),
            bool(event.descriptions),
        )
        for event in working.script.events
    }


def _recast(before: Working, after: Working) -> Iterator[Cast]:
    old, new = (
        [Cast(role.nouns, role.id, role.label) for role in working.script.participants]
        for working in (before, after)
    )
    known = {noun for cast in old for noun in cast.nouns}
    if added := tuple(noun for cast in new for noun in cast.nouns if noun not in known):
        yield Cast(added, None)
    yield from (cast for cast in old if cast not in new)
