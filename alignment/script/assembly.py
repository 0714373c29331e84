"""Building a script from its paraphrase sets. It needs no encoder, so edits can afford it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from alignment.script.alternatives import find_alternatives
from alignment.script.constraints import Before, Constraint, Unordered
from alignment.script.loops import find_loops
from alignment.script.order import derive_order, in_script_order
from alignment.script.structure import (
    Candidate,
    Description,
    Edge,
    Event,
    Loop,
    Script,
    with_second_steps,
)
from alignment.script.tally import tally

USUAL_SHARE = 0.5
"""An event is optional if a smaller share of the sequences holds it."""


def assemble(
    scenario: str,
    events: Sequence[Event],
    unassigned: Sequence[Description] = (),
    constraints: Sequence[Before | Unordered] = (),
) -> Script:
    """Derives the edges, the order of events, optional events, alternatives and loops.

    Ids, labels and descriptions stay as given, and the order of `events` plays no part. Raises
    `Contradiction` if the constraints can't hold with these events.
    """
    events = with_second_steps(sorted(events, key=_wording))
    counts = tally(events, unassigned)
    order = derive_order(events, counts, constraints)
    pairs = list(order.direct_pairs())
    rank = {index: rank for rank, index in enumerate(in_script_order(order, counts))}
    pairs.sort(key=lambda pair: (rank[pair[0]], rank[pair[1]]))
    groups = [sorted(group, key=rank.__getitem__) for group in find_alternatives(counts, order)]
    usual = USUAL_SHARE * counts.sequence_count
    listed = tuple(replace(events[i], optional=len(counts.holders[i]) < usual) for i in rank)
    return Script(
        scenario,
        listed,
        tuple(Edge(events[a].id, events[b].id, counts.before[a, b]) for a, b in pairs),
        tuple(unassigned),
        alternatives=tuple(tuple(events[index].id for index in group) for group in groups),
        fixed_orders=fixed_orders(events, constraints),
        loops=find_loops(listed, unassigned, counts.sequence_count),
    )


def fixed_orders(
    events: Sequence[Event], constraints: Iterable[Constraint]
) -> tuple[tuple[str, str], ...]:
    """The ids of each two events that a Before constraint puts in order."""
    orders = [one for one in constraints if isinstance(one, Before)]
    id_of = {key: event.id for event in events for key in event.keys} if orders else {}
    return tuple(sorted({(id_of[one.first], id_of[one.second]) for one in orders}))


def with_event_ids(script: Script, ids: Mapping[str, str]) -> Script:
    """The script with each event's id replaced wherever it stands."""

    def renamed(steps: tuple[Description, ...]) -> tuple[Description, ...]:
        return tuple(
            Description(
                step.sequence,
                step.position,
                step.text,
                step.confidence,
                tuple(Candidate(ids[event], chance) for event, chance in step.runners_up),
                step.also and ids[step.also],
            )
            for step in steps
        )

    def each(old: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(ids[id] for id in old)

    return Script(
        script.scenario,
        tuple(
            replace(e, id=ids[e.id], descriptions=renamed(e.descriptions)) for e in script.events
        ),
        tuple(Edge(ids[edge.before], ids[edge.after], edge.count) for edge in script.edges),
        renamed(script.unassigned),
        tuple(replace(one, events=each(one.events)) for one in script.participants),
        tuple(map(each, script.alternatives)),
        script.provenance,
        tuple(sorted((ids[first], ids[second]) for first, second in script.fixed_orders)),
        tuple(replace(one, events=each(one.events)) for one in script.tracks),
        tuple(replace(one, events=each(one.events)) for one in script.scenes),
        tuple(Loop(ids[one.first], ids[one.last], one.count) for one in script.loops),
    )


def _wording(event: Event) -> list[tuple[str, int, str]]:
    """Breaks ties the same way whatever the events are called."""
    return sorted((step.text, step.position, step.sequence) for step in event.descriptions)
