"""Writing down what many decisions add up to, so that they needn't be replayed one by one.

A checkpoint's size follows the script's, not the number of decisions. Like the decisions, it holds
labels and nouns, but no step's text.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from pydantic import TypeAdapter

from acquisition.corpus.records import StepKey
from alignment.decisions.arrangement import Arrangement
from alignment.decisions.divisions.division import PART_KINDS, Division
from alignment.decisions.in_force import Decisions
from alignment.decisions.ratings import as_statements
from alignment.decisions.statements import Also, AssignNouns, Name, Statement
from alignment.script.structure import Script

FORMAT = 3
"""Raise it when `Decisions` or its meaning changes. Checkpoints of another format are ignored."""
ABSENT = (StepKey("", 0),)
"""As the witnesses of a name, this labels the event by its id and doesn't bring it into being."""


def dump_checkpoint(base: Script, decisions: Decisions) -> str:
    """JSON for decisions that do the same to `base` as these, whatever is decided next."""
    short = _without_the_outdated(decisions)
    short.pending = tuple(_net_effect(base, decisions)) if decisions.pending else ()
    return _adapter().dump_json(short).decode()


def load_checkpoint(text: str) -> Decisions:
    return _adapter().validate_json(text)


@cache
def _adapter() -> TypeAdapter[Decisions]:
    return TypeAdapter(Decisions)


def _without_the_outdated(decisions: Decisions) -> Decisions:
    """Drops the groups that have no steps, and the orders and separations that say nothing more."""
    kept = {old: new for new, old in enumerate(dict.fromkeys(decisions.group_of.values()))}
    orders = [(kept[a], kept[b], kind) for a, b, kind in decisions.orders if {a, b} <= kept.keys()]
    return replace(
        decisions,
        groups=decisions.filled_groups,
        group_of={step: kept[number] for step, number in decisions.group_of.items()},
        second_events={
            step: kept.get(second) if isinstance(second, int) else second
            for step, second in decisions.second_events.items()
        },
        orders=list(dict.fromkeys(reversed(orders)))[::-1],
        separations=list(dict.fromkeys(filter(all, decisions.standing_separations()))),
        freed={},
    )


def _net_effect(base: Script, decisions: Decisions) -> Iterator[Statement]:
    """A few statements that arrange the script as all the pending ones do."""
    before, after = Arrangement(base, ()), Arrangement(base, decisions.pending)
    yield from before.moves_to(after.event_of)
    yield from as_statements(after.ratings.items())
    for step, event in after.second_events.items() - before.second_events.items():
        yield Also((step,), (), event)
    for id in filter(None, {*after.label_sources, *after.event_of.values()}):
        yield Name((), id, None, after.label_sources.get(id))
    for id, label in after.labels.items():
        yield Name(() if id in after.vacant else ABSENT, id, label)
    yield from (AssignNouns((), id, label) for id, label in after.participant_labels.items())
    for noun, owner in after.participant_of.items():
        yield AssignNouns((noun,), owner, after.participant_labels.get(owner or "", ""))
    for division in (Division.of(base, kind) for kind in PART_KINDS):
        yield from division.changes_to(division.then(decisions.pending))
