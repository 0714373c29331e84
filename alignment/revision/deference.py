"""Bringing a revision into line with the script as it is now, and with what reviewers decided.

A decision names only a few of an event's steps. Were it enforced on those alone, a merge that a
reviewer has ruled out would still take all the others.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

from acquisition.corpus.records import StepKey
from alignment.decisions.working import WorkingScript
from alignment.script.structure import Description, Event, Script
from alignment.script.thinning import without_loose_ends


def deferring(revised: Script, now: WorkingScript) -> Script:
    """The revision with just the steps of `now`. Decided and later steps go with their event."""
    said = {step.key: (step, event.id if event else None) for step, event in revised.placements()}
    separated = {step for sides in now.decisions.separated(now.places) for x in sides for step in x}
    decided = separated | now.decisions.group_of.keys()
    events = {event.id: event for event in revised.events}
    members: dict[str | None, list[Description]] = defaultdict(list)
    for event, heir, own in _heirs(now, {key: id for key, (_, id) in said.items()}):
        if own not in events or event.id in now.recognised:
            events[own] = replace(event, id=own)
        for step in event.descriptions:
            proposed, home = said.get(step.key, (None, heir))
            is_barred = step.key in decided or (heir and home == heir)
            if proposed and (home == own or not is_barred):
                members[home].append(proposed)
            else:
                members[own].append(replace(step, runners_up=(), also=None))
    for step in now.script.unassigned:
        as_it_is = replace(step, runners_up=()), None
        step, home = as_it_is if step.key in decided else said.get(step.key, as_it_is)
        members[home].append(step)
    filled = (replace(events[id], descriptions=tuple(x)) for id, x in members.items() if id)
    place = {id: number for number, id in enumerate(events)}
    ordered = tuple(sorted(filled, key=lambda event: place[event.id]))
    return without_loose_ends(replace(revised, events=ordered, unassigned=tuple(members[None])))


def _heirs(
    now: WorkingScript, homes: dict[StepKey, str | None]
) -> Iterator[tuple[Event, str | None, str]]:
    """Each event, the model's event that has most of its steps, and the one that it may become."""
    apart = _kept_apart(now)
    taken: dict[str | None, list[str]] = defaultdict(list)
    for event in sorted(now.script.events, key=lambda one: -len(one.descriptions)):
        went = Counter(filter(None, map(homes.get, event.keys))).most_common(1)
        heir = went[0][0] if went else None
        is_barred = any({event.id, other} in apart for other in taken[heir])
        own = heir if heir and not is_barred else f"kept-{event.id}"
        taken[own].append(event.id)
        yield event, heir, own


def _kept_apart(now: WorkingScript) -> set[frozenset[str]]:
    """The pairs of events that must not become one. A confirmed event is right as it is."""
    pairs = [*combinations(now.recognised, 2)]
    pairs += product(now.confirmed, (event.id for event in now.script.events))
    for left, right in now.decisions.separated(now.places):
        pairs += product(now.events_of(left), now.events_of(right))
    return set(map(frozenset, pairs))
