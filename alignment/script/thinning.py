"""Thinning a script's events and edges so that it can be read. Every order that stays is true."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from alignment.script.loops import find_loops
from alignment.script.precedence import Precedence
from alignment.script.scenes import with_scenes
from alignment.script.structure import Description, Edge, Event, Script, with_second_steps
from alignment.script.tally import tally
from alignment.script.tracks import with_tracks

READABLE_EVENTS = 32
READABLE_EDGES_AN_EVENT = 1.4
READABLE_SHARE_FOR_EDGE = 0.15


def without_rare_events(script: Script, min_support: int, kept: Container[str] = ()) -> Script:
    """The script without the events that fewer sequences hold, but for those with the kept ids."""
    rare = {e.id for e in script.events if e.support < min_support and e.id not in kept}
    events = tuple(event for event in script.events if event.id not in rare)
    hidden = (step for event in script.events if event.id in rare for step in event.descriptions)
    if not rare:
        return script
    edges = edges_among(events, script.edges)
    return replace(script, events=events, edges=edges, unassigned=(*script.unassigned, *hidden))


def without_loose_ends(script: Script) -> Script:
    """The script with nothing left that refers to a step or an event that has gone."""
    ids = {event.id for event in script.events}

    def mend(steps: tuple[Description, ...]) -> tuple[Description, ...]:
        return tuple(
            replace(
                step,
                runners_up=tuple(one for one in step.runners_up if one.event in ids),
                also=step.also if step.also in ids else None,
            )
            for step in steps
        )

    events = with_second_steps(replace(e, descriptions=mend(e.descriptions)) for e in script.events)
    participants = tuple(
        replace(one, events=tuple(event for event in one.events if event in ids))
        for one in script.participants
    )
    groups = (tuple(filter(ids.__contains__, group)) for group in script.alternatives)
    mended = Script(
        script.scenario,
        events,
        edges_among(events, script.edges),
        mend(script.unassigned),
        participants,
        tuple(group for group in groups if len(group) > 1),
        fixed_orders=tuple(pair for pair in script.fixed_orders if ids.issuperset(pair)),
        loops=find_loops(events, script.unassigned, script.sequence_count),
    )
    return with_scenes(with_tracks(mended, script.tracks), script.scenes)


def strong_edges(script: Script, min_count: int) -> tuple[Edge, ...]:
    """The order that so many sequences attest or that a decision fixed.

    An event that this would cut off keeps its best edge each way.
    """
    if not min_count:
        return script.edges
    fixed = [Edge(*pair, 0) for pair in script.fixed_orders]
    strong = edges_among(script.events, script.edges, min_count, fixed)
    best_last = sorted(script.edges, key=lambda edge: edge.count)
    into, out_of = {e.after: e for e in best_last}, {e.before: e for e in best_last}
    for edge in strong:
        into.pop(edge.after, None)
        out_of.pop(edge.before, None)
    return tuple(dict.fromkeys((*strong, *into.values(), *out_of.values())))


def edges_among(
    events: Sequence[Event], edges: Iterable[Edge], min_count: int = 0, fixed: Iterable[Edge] = ()
) -> tuple[Edge, ...]:
    """The order that the edges give to these events, also by way of others, counted anew.

    A pair that fewer than `min_count` sequences attest is left out, unless `fixed` orders it.
    """
    kept = order_of(events, fixed)
    whole, part = order_of(events, edges), Precedence(len(events))
    counts = tally(events, ()).before
    for second in range(len(events)):
        for first in whole.earlier_than(second):
            is_strong = counts[first, second] >= min_count
            if first < len(events) and (is_strong or kept.holds(first, second)):
                part.add(first, second)
    return tuple(Edge(events[a].id, events[b].id, counts[a, b]) for a, b in part.direct_pairs())


def order_of(events: Sequence[Event], edges: Iterable[Edge]) -> Precedence:
    """The order of the events by their index. Others that the edges name are numbered on."""
    index = {event.id: number for number, event in enumerate(events)}
    pairs = [[index.setdefault(id, len(index)) for id in (e.before, e.after)] for e in edges]
    order = Precedence(len(index))
    for first, second in pairs:
        order.add(first, second)
    return order


def readable_support(script: Script) -> int:
    """The least support that leaves about a screenful of events."""
    supports = sorted((event.support for event in script.events), reverse=True)
    if len(supports) <= READABLE_EVENTS:
        return 0
    return min(supports[READABLE_EVENTS] + 1, supports[READABLE_EVENTS // 2])


def readable_count(script: Script) -> int:
    """The least count of an edge that keeps the edges from becoming a tangle."""
    is_tangled = len(script.edges) > READABLE_EDGES_AN_EVENT * len(script.events)
    return round(READABLE_SHARE_FOR_EDGE * script.sequence_count) if is_tangled else 0
