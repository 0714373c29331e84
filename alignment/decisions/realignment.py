"""Making a newly induced script the successor of the one that reviewers have worked on."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from acquisition.corpus.records import StepKey
from alignment.decisions.apply import apply
from alignment.decisions.division_realignment import NewId, with_earlier_divisions
from alignment.decisions.matching import match
from alignment.decisions.statements import Put, shift
from alignment.decisions.working import WorkingScript
from alignment.script.assembly import with_event_ids
from alignment.script.structure import Description, Event, Script


def realign(
    start: WorkingScript, now: WorkingScript, found: Script, new_id: NewId, in_use: bool = False
) -> Script:
    """The `found` script, obeying the decisions of `now`, and with its ids and labels.

    `start` is the working script whose decisions the method had as hints. Reviewers may have
    gone on since. `in_use` says that people have labelled other things with the events of `now`.
    """
    moved_meanwhile = {step for step, _ in start.homes.items() ^ now.homes.items()}
    followers = moved_meanwhile | (now.decisions.suggested - now.decisions.group_of.keys())
    pending = (*_stay_as_advised(now), *_follow_their_events(now, followers))
    decisions = replace(now.decisions, pending=pending)
    # Decisions name participants and empty events by id, so those must be in place beforehand.
    # The events' ids are settled afterwards, when the decided steps have their seats.
    found = _with_earlier_participants(now.script, found, new_id)
    vacant = (event for event in now.script.events if not event.descriptions)
    found = _with_earlier_ids(now, found, lambda id: f"found-{id}")
    script = apply(replace(found, events=(*found.events, *vacant)), decisions, is_fresh=True)
    script = _with_earlier_ids(now, script, lambda _: new_id("e"))
    ids = {event.id for event in script.events}
    events = (_with_earlier_look(now, event, in_use) for event in script.events)
    events = (replace(e, descriptions=_as_sure_as_before(now, e.descriptions, ids)) for e in events)
    unassigned = _as_sure_as_before(now, script.unassigned, ids)
    script = replace(script, events=tuple(events), unassigned=unassigned)
    return with_earlier_divisions(now, script, new_id)


def _stay_as_advised(now: WorkingScript) -> Iterator[Put]:
    if advised := now.decisions.advised:
        yield from (shift(tuple(advised.intersection(e.keys)), e.id) for e in now.script.events)
        yield shift(tuple(step.key for step in now.script.unassigned if step.key in advised), None)


def _follow_their_events(now: WorkingScript, followers: set[StepKey]) -> Iterator[Put]:
    """Sends each of these steps where the rest of its event has gone. That binds nothing."""
    for event in now.script.events:
        if steps := tuple(key for key in event.keys if key in followers):
            rest = [key for key in event.keys if key not in followers]
            decided = [key for key in rest if key in now.decisions.group_of]
            yield shift(steps, f"kept-{event.id}", tuple(decided or rest))
    yield shift(tuple(step.key for step in now.script.unassigned if step.key in followers), None)


def _with_earlier_ids(now: WorkingScript, script: Script, other_id: Callable[[str], str]) -> Script:
    """An id goes where its event's decided steps are, or else most of its steps."""
    weights = {
        step: len(now.homes) if group.recognised else 2
        for group in now.decisions.groups
        for step in group.steps
    }
    ids = match(now.homes, WorkingScript(script).homes, weights)
    ids |= {event.id: event.id for event in script.events if not event.descriptions}
    return with_event_ids(script, {e.id: ids.get(e.id) or other_id(e.id) for e in script.events})


def _with_earlier_participants(old: Script, found: Script, new_id: NewId) -> Script:
    old_ids, found_ids = (
        {noun: one.id for one in script.participants for noun in one.nouns}
        for script in (old, found)
    )
    ids = match(old_ids, found_ids, {})
    participants = (replace(one, id=ids.get(one.id) or new_id("p")) for one in found.participants)
    return replace(found, participants=tuple(participants))


def _with_earlier_look(now: WorkingScript, event: Event, in_use: bool) -> Event:
    """Keeps a reviewer's label and, once review has begun, a label from a step that is still there.

    Until then it doesn't, or a campaign's first contributor would name the events for good.
    """
    old = next((one for one in now.script.events if one.id == event.id), None)
    lasting = event.keys if in_use or now.decisions.group_of or now.decisions.advice else ()
    if old and event.label_source and old.label_source in (None, *lasting):
        return replace(event, label=old.label, label_source=old.label_source)
    return event


def _as_sure_as_before(
    now: WorkingScript, steps: tuple[Description, ...], ids: set[str]
) -> tuple[Description, ...]:
    """The method is sure of each step that it has a hint about, even if nobody has read it."""

    def rated(step: Description) -> Description:
        is_bound = (key := step.key) in now.decisions.group_of
        if key not in now.places or not (is_bound or key in now.decisions.advised):
            return step
        old = now.places[key][0]
        rivals = () if is_bound else tuple(one for one in old.runners_up if one.event in ids)
        return replace(step, confidence=old.confidence, runners_up=rivals)

    return tuple(map(rated, steps))
