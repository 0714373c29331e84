"""Turning an edit into a decision: its statements, their reversal, and what they touch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from acquisition.corpus.records import StepKey
from alignment.decisions import edits
from alignment.decisions.arrangement import Arrangement
from alignment.decisions.division_realignment import NewId
from alignment.decisions.divisions.comparison import changed_parts
from alignment.decisions.divisions.division import PART_KINDS, Division
from alignment.decisions.divisions.edits import SEQUENCE
from alignment.decisions.edits import MAX_PARTS, Edit, SingleEdit, mentioned, parts_of
from alignment.decisions.planner import Planner
from alignment.decisions.ratings import Rating, as_statements
from alignment.decisions.statements import (
    Also,
    AssignNouns,
    Name,
    PartStatement,
    Put,
    Rate,
    Separate,
    Statement,
    Statements,
    shift,
)
from alignment.decisions.working import WorkingScript
from alignment.script.structure import Script
from loomcore.messages.refusal import Refusal
from loomcore.messages.validation import TooLarge

# The limits of a decision are of size, not time, so they are the same on any machine.
MAX_NAMES = 2_000
"""Each event, label or noun that a decision names costs work in every replay of it."""
MAX_BATCH_WORK = 2_000_000
"""Counted in steps replayed. Each edit of a batch replays the script and the edits before it."""
EVENT_PAIRS_A_STEP = 16
"""Ordering this many pairs of events takes as long as replaying one step."""
SHORTEST_BATCH = 2
"""An answer to a question is a batch of two, on a script of any size."""


@dataclass(frozen=True)
class NewDecision:
    """A decision that is ready to be stored, and the working script that it gives."""

    statements: Statements
    reversal: Statements
    """These take its effect out of a stored script that already has it."""
    steps: set[StepKey]
    """The steps that the edit names or moves."""
    ids: set[str]
    """Whatever else the edit names or changes: events, participants, tracks, scenes, sequences."""
    working: WorkingScript


def decide(before: WorkingScript, edit: Edit, new_id: NewId) -> NewDecision:
    """Plans an edit. `new_id` gives an id, with the given prefix, that was never in use."""
    _refuse_if_too_large(edit, before)
    statements, after = _plan(before, edit, new_id)
    return _decision(before, after, statements, *mentioned(edit, before.script.participants))


def decide_as_stated(before: WorkingScript, said: Statements, new_id: NewId) -> NewDecision:
    """Makes a decision of statements that no edit has planned, such as a model's advice."""
    statements, after = _settled(before, before, tuple(_further_moves(before)), said, new_id)
    return _decision(before, after, statements, set(), set())


def _decision(
    before: WorkingScript,
    after: WorkingScript,
    statements: Statements,
    steps: set[StepKey],
    ids: set[str],
) -> NewDecision:
    moved = {step for step, _ in before.homes.items() ^ after.homes.items()}
    rated = (step for said in statements if isinstance(said, Rate) for step in said.steps)
    ratings = as_statements((step, Rating.of(*before.places[step])) for step in rated)
    reversal = (*_reversal(before, after, moved), *ratings)
    ids |= before.events_of(moved) | after.events_of(moved)
    ids |= {said.event for said in reversal if isinstance(said, Name)}
    ids |= {s.participant for s in statements if isinstance(s, AssignNouns) and s.participant}
    if any(isinstance(said, PartStatement) for said in statements):
        ids |= set(_changed_parts(before.script, after.script))
    return NewDecision(statements, reversal, steps | moved, ids, after)


def _changed_parts(before: Script, after: Script) -> Iterator[str]:
    """The tracks and scenes that differ, and the sequences that have changed track."""
    yield from (one.id for kind in PART_KINDS for one in changed_parts(before, after, kind))
    old, new = (Division.of(script, "track").homes for script in (before, after))
    yield from (SEQUENCE + sequence for sequence, _ in old.items() ^ new.items())


def _plan(before: WorkingScript, edit: Edit, new_id: NewId) -> tuple[Statements, WorkingScript]:
    statements: Statements = tuple(_further_moves(before))
    after = before
    for part in parts_of(edit):
        if not (planned := tuple(Planner(after, new_id).plan(part))):
            raise Refusal("The edit names nothing to change. Choose some steps or events.")
        statements, after = _settled(before, after, statements, planned, new_id)
    return statements, after


def _settled(
    before: WorkingScript, now: WorkingScript, so_far: Statements, said: Statements, new_id: NewId
) -> tuple[Statements, WorkingScript]:
    """Adds to the statements `so_far`, which gave `now`, these and the moves that they entail."""
    after = before.then(statements := so_far + said)
    if moves := _further_moves(after):
        known = {None, *(event.id for event in now.script.events)}
        known |= {one.event for one in said if isinstance(one, Put | Separate)}
        statements += tuple(
            move if move.event in known else replace(move, event=new_id("e")) for move in moves
        )
        after = before.then(statements)
    return statements, after


def _further_moves(working: WorkingScript) -> list[Put]:
    """The moves that the decisions need beyond their statements.

    They are stored too, so that each replay reaches the script that the author saw.
    """
    return Arrangement(working.base, working.decisions.pending).moves_to(working.homes)


def _reversal(
    before: WorkingScript, after: WorkingScript, moved: set[StepKey]
) -> Iterator[Statement]:
    homes, seconds = defaultdict(list), defaultdict(list)
    for key, (step, _) in before.places.items():
        if key in moved:
            homes[before.homes.get(key)].append(key)
        if step.also != after.places[key][0].also:
            seconds[step.also].append(key)
    yield from (shift(tuple(steps), home) for home, steps in homes.items())
    yield from (Also(tuple(steps), (), second) for second, steps in seconds.items())
    old, new = _names(before), _names(after)
    for event in sorted(old.keys() | new.keys()):
        if old.get(event) != new.get(event):
            yield old[event][0] if event in old else Name((), event, None)
    yield from _earlier_nouns(before, after)
    for kind in PART_KINDS:
        yield from Division.of(after.script, kind).changes_to(Division.of(before.script, kind))


def _names(working: WorkingScript) -> dict[str, tuple[Name, bool]]:
    """Each event's name, and whether it has steps.

    A label from a step is given by its source, as a decision holds no step's text.
    """
    return {
        event.id: (
            Name((), event.id, None if event.label_source else event.label, event.label_source),
            bool(event.descriptions),
        )
        for event in working.script.events
    }


def _earlier_nouns(before: WorkingScript, after: WorkingScript) -> Iterator[AssignNouns]:
    old, new = (
        [AssignNouns(one.nouns, one.id, one.label) for one in working.script.participants]
        for working in (before, after)
    )
    known = {noun for said in old for noun in said.nouns}
    if added := tuple(noun for said in new for noun in said.nouns if noun not in known):
        yield AssignNouns(added, None)
    yield from (said for said in old if said not in new)


def _refuse_if_too_large(edit: Edit, working: WorkingScript) -> None:
    singles = parts_of(edit)
    if sum(map(_name_count, singles)) > MAX_NAMES:
        raise TooLarge(
            f"The decision names over {MAX_NAMES:,} events, labels and nouns. Make it in parts."
        )
    if (fitting := len(longest_batch(singles, working))) < len(singles):
        raise TooLarge(
            f"Nothing was changed: on a script of this size, only the first {fitting} of the "
            f"batch's {len(singles)} edits fit in one decision. Make it in parts."
        )


def longest_batch(parts: Sequence[SingleEdit], working: WorkingScript) -> list[SingleEdit]:
    """The first edits, as many as one batch can hold."""
    steps, events = len(working.places), len(working.script.events)
    fitting: list[SingleEdit] = []
    for number, edit in enumerate(parts[:MAX_PARTS], start=1):
        steps += len(mentioned(edit, ())[0])
        events += _name_count(edit) if isinstance(edit, edits.Template | edits.AdoptSets) else 1
        work = number * (steps + events**2 // EVENT_PAIRS_A_STEP)
        if work > MAX_BATCH_WORK and number > SHORTEST_BATCH:
            break
        fitting.append(edit)
    return fitting


def _name_count(edit: SingleEdit) -> int:
    match edit:
        case edits.Merge() | edits.LeaveOut() | edits.Confirm() | edits.Accept():
            return len(edit.events)
        case edits.Template():
            return len(edit.labels)
        case edits.AdoptSets():
            return len(edit.sets)
        case edits.MoveNouns() | edits.LeaveOutNouns():
            return len(edit.nouns)
    return 0
