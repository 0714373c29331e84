"""Comparing two scripts of one scenario, whose ids mean the same."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from alignment.decisions.divisions.comparison import PartChange, changed_parts
from alignment.script.structure import Description, Edge, Event, Participant, Script
from loomcore.messages.wording import counted


@dataclass(frozen=True, slots=True)
class Flow:
    """Steps that changed place. No event means unassigned."""

    source: Event | None
    target: Event | None
    steps: list[Description]


@dataclass(frozen=True)
class Changes:
    """The differences between an old and a new script."""

    added: list[Event]
    removed: list[Event]
    merged: list[tuple[Event, Event]]
    """Each event that has gone, with the one that holds most of its steps now."""
    split: list[tuple[Event, Event]]
    """Each old event, with a new one that was mostly made from it."""
    renamed: list[tuple[Event, Event]]
    flows: list[Flow]
    new_steps: Counter[str | None]
    """How many steps each event has that the old script lacks."""
    ordered: list[tuple[Event, Event]]
    unordered: list[tuple[Event, Event]]
    participants: list[Participant]
    """The participants that are new, or have another label or other nouns."""
    tracks: list[PartChange]
    scenes: list[PartChange]

    @property
    def lineage(self) -> dict[str, dict[str, str]]:
        return {
            "merged_into": {old.id: new.id for old, new in self.merged},
            "split_from": {new.id: old.id for old, new in self.split},
        }

    @property
    def event_ids(self) -> set[str]:
        """The events that have lost or gained steps."""
        ends = (end for flow in self.flows for end in (flow.source, flow.target))
        changed = {event.id for event in (*ends, *self.added, *self.removed) if event}
        return changed | set(filter(None, self.new_steps))

    def __str__(self) -> str:
        counts = [
            (self.new_steps.total(), "step", "added"),
            (sum(len(flow.steps) for flow in self.flows), "step", "moved"),
            (len(self.added), "event", "added"),
            (len(self.removed), "event", "removed"),
            (len(self.merged), "event", "merged"),
            (len(self.split), "event", "split off"),
            (len(self.renamed), "event", "renamed"),
            (len(self.ordered) + len(self.unordered), "order", "changed"),
            (len(self.participants), "participant", "changed"),
            (len(self.tracks), "track", "changed"),
            (len(self.scenes), "scene", "changed"),
        ]
        parts = [f"{counted(number, noun)} {verb}" for number, noun, verb in counts if number]
        return ", ".join(parts) or "nothing changed"


def compare(old: Script, new: Script) -> Changes:
    before, after = ({event.id: event for event in script.events} for script in (old, new))
    was_in = {step.key: event.id if event else None for step, event in old.placements()}
    moves: dict[tuple[str | None, str | None], list[Description]] = defaultdict(list)
    new_steps: Counter[str | None] = Counter()
    for step, event in new.placements():
        if step.key not in was_in:
            new_steps[event.id if event else None] += 1
        elif (pair := (was_in[step.key], event.id if event else None))[0] != pair[1]:
            moves[pair].append(step)
    sizes = Counter({pair: len(steps) for pair, steps in moves.items()})
    went_to = {source: target for (source, target), _ in reversed(sizes.most_common())}
    came_from = {target: source for (source, target), _ in reversed(sizes.most_common())}
    gone = [event for event in old.events if event.id not in after]
    come = [event for event in new.events if event.id not in before]
    kept = [(event, after[event.id]) for event in old.events if event.id in after]
    roles = [(role.id, role.label, set(role.nouns)) for role in old.participants]
    return Changes(
        added=[event for event in come if not came_from.get(event.id)],
        removed=[event for event in gone if not went_to.get(event.id)],
        merged=[(event, after[id]) for event in gone if (id := went_to.get(event.id))],
        split=[(before[id], event) for event in come if (id := came_from.get(event.id))],
        renamed=[(one, other) for one, other in kept if one.label != other.label],
        flows=[
            Flow(before.get(source or ""), after.get(target or ""), moves[source, target])
            for (source, target), _ in sizes.most_common()
        ],
        new_steps=new_steps,
        ordered=_orders_beyond(new, old),
        unordered=_orders_beyond(old, new),
        participants=[r for r in new.participants if (r.id, r.label, set(r.nouns)) not in roles],
        tracks=changed_parts(old, new, "track"),
        scenes=changed_parts(old, new, "scene"),
    )


def later_events(script: Script) -> dict[str, set[str]]:
    """For each event, the ids of the events that a path leads to."""
    following: dict[str, list[Edge]] = defaultdict(list)
    for edge in script.edges:
        following[edge.before].append(edge)
    later: dict[str, set[str]] = {}
    for event in reversed(script.events):
        later[event.id] = {id for e in following[event.id] for id in (e.after, *later[e.after])}
    return later


def _orders_beyond(script: Script, other: Script) -> list[tuple[Event, Event]]:
    """The edges between shared events for which the other script has no path."""
    later, events = later_events(other), {event.id: event for event in script.events}
    return [
        (events[edge.before], events[edge.after])
        for edge in script.edges
        if edge.before in later and edge.after in later and edge.after not in later[edge.before]
    ]
