"""Keeping the ids and labels of events and participants from one script to the next."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import TypeVar

from alignment.decisions.working import Working
from alignment.script.structure import Description, Event, Participant, Script

Member = TypeVar("Member", bound=Hashable)


def carry_over(earlier: Working, fresh: Script, new_id: Callable[[str], str]) -> Script:
    """An id goes where its event's decided steps are, or else most of its steps.

    Reviewers' labels go with the ids, and events that wait for their first step are kept.
    """
    old, block_of = earlier.script, earlier.rulings.block_of
    old_homes, new_homes = earlier.homes, Working(fresh).homes
    decided = {step: b for step, b in block_of.items() if step in old_homes}
    heavy = len(old_homes)
    weights = {step: heavy if block.recognised else 2 for step, block in decided.items()}
    heirs = match(old_homes, new_homes, weights)
    ids = {event.id: heirs.get(event.id) or new_id("e") for event in fresh.events}
    before = {event.id: event for event in old.events}
    unchecked = decided.keys() - earlier.rulings.checked

    def carried(step: Description) -> Description:
        # The method is sure of every step that a decision binds, but nobody has read these.
        confidence = earlier.places[step.key][0].confidence if step.key in unchecked else None
        return Description(
            *step.key,
            step.text,
            step.confidence if confidence is None else confidence,
            tuple(one._replace(event=ids[one.event]) for one in step.runners_up),
            step.also and ids[step.also],
        )

    events = [
        _labelled(
            Event(
                ids[e.id], e.label, tuple(map(carried, e.descriptions)), e.optional, e.label_source
            ),
            before,
            is_reviewed=bool(block_of),
        )
        for e in fresh.events
    ]
    return replace(
        fresh,
        events=(*events, *(event for event in old.events if not event.descriptions)),
        edges=tuple(replace(e, before=ids[e.before], after=ids[e.after]) for e in fresh.edges),
        unassigned=tuple(map(carried, fresh.unassigned)),
        participants=_participants(old, fresh, ids, new_id),
        alternatives=tuple(tuple(ids[id] for id in group) for group in fresh.alternatives),
    )


def match(
    old: Mapping[Member, str], new: Mapping[Member, str], weights: Mapping[Member, int]
) -> dict[str, str]:
    """Pairs new ids with old ones, the greatest overlap first."""
    overlap: Counter[tuple[str, str]] = Counter()
    for member, id in new.items():
        if member in old:
            overlap[id, old[member]] += weights.get(member, 1)
    matched: dict[str, str] = {}
    taken = set()
    for id, old_id in sorted(overlap, key=lambda pair: (-overlap[pair], pair)):
        if id not in matched and old_id not in taken:
            matched[id] = old_id
            taken.add(old_id)
    return matched


def _labelled(event: Event, before: Mapping[str, Event], *, is_reviewed: bool) -> Event:
    """Once review has begun, a label from a step stays too, as long as that step is in the event.

    Until then it doesn't, or a campaign's first contributor would name the events for good.
    """
    old = before.get(event.id)
    lasting = [step.key for step in event.descriptions] if is_reviewed else []
    if old and old.label_source in (None, *lasting):
        return replace(event, label=old.label, label_source=old.label_source)
    return event


def _participants(
    old: Script, fresh: Script, event_ids: Mapping[str, str], new_id: Callable[[str], str]
) -> tuple[Participant, ...]:
    old_roles, new_roles = (
        {noun: role.id for role in script.participants for noun in role.nouns}
        for script in (old, fresh)
    )
    heirs = match(old_roles, new_roles, {})
    return tuple(
        replace(
            role,
            id=heirs.get(role.id) or new_id("p"),
            events=tuple(event_ids[event] for event in role.events),
        )
        for role in fresh.participants
    )
