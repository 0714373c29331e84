"""Making a script obey decisions. It needs no encoder, so a request can afford it."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import replace

from acquisition.corpus.records import StepKey
from alignment.decisions.arrangement import Arrangement
from alignment.decisions.divisions.apply import with_divided_events, with_divided_sequences
from alignment.decisions.divisions.division import PART_KINDS, Division
from alignment.decisions.in_force import Decisions
from alignment.script.advice import with_advice
from alignment.script.assembly import assemble
from alignment.script.labels import shorten
from alignment.script.participation import with_participants
from alignment.script.structure import Candidate, Description, Event, Participant, Script

Heirs = dict[str, str | None]
"""For each event of the given script: itself if it lasts, or the one that has most of its steps."""


def apply(script: Script, decisions: Decisions, *, is_fresh: bool = False) -> Script:
    """The script with the pending statements carried out, and with every decision holding.

    Steps that no decision names stay where they are. The order, and the events of participants and
    tracks, are derived anew. Decisions about steps that the script lacks are passed over. In a
    script that `is_fresh` from a method, steps that must leave an event can take its second choice.
    After an edit they can't, since the reviewer didn't ask for that.
    """
    chances = {
        step.key: {event.id if event else None: step.confidence or 0, **dict(step.runners_up)}
        for step, event in (script.placements() if is_fresh else ())
    }
    arrangement = Arrangement(script, decisions.pending)
    arrangement.obey(decisions, chances)
    members = _members(script, arrangement, decisions.checked | decisions.left_out)
    unassigned = members.pop(None, [])
    events = [_event(id, steps, arrangement) for id, steps in members.items() if id]
    orders = list(decisions.ordered(arrangement.event_of))
    obeying = assemble(script.scenario, events, unassigned, orders)
    obeying = replace(obeying, provenance=with_advice(script.provenance, decisions.advice))
    tracks, scenes = (Division.of(script, kind).then(decisions.pending) for kind in PART_KINDS)
    obeying = with_divided_events(with_divided_sequences(obeying, tracks), scenes, script)
    return with_participants(obeying, _participants(arrangement), script.noun_uses)


def _members(
    script: Script, arrangement: Arrangement, checked: Container[StepKey]
) -> dict[str | None, list[Description]]:
    """The steps of each event, with their confidences and second events brought up to date."""
    ids = (*sorted(arrangement.vacant), *arrangement.event_of.values())
    members: dict[str | None, list[Description]] = {id: [] for id in ids}
    earlier: dict[str, list[StepKey]] = defaultdict(list)
    for key, (rated_in, *_) in arrangement.ratings.items():
        if rated_in:
            earlier[rated_in].append(key)
    known = earlier | {event.id: event.keys for event in script.events}
    heirs = {id: id if id in members else arrangement.holder(keys) for id, keys in known.items()}
    gone = heirs.keys() - members.keys()
    for (step, old), (key, event) in zip(
        script.placements(), arrangement.event_of.items(), strict=True
    ):
        was_in = old.id if old else None
        if key in checked:
            step = Description(*key, step.text, 1.0, (), step.also)
        elif rating := arrangement.ratings.get(key):
            step = Description(*key, step.text, rating.confidence, rating.runners_up, step.also)
            step = _rerated(step, rating.event, event, heirs)
        elif event != was_in or (gone and not gone.isdisjoint(dict(step.runners_up))):
            step = _rerated(step, was_in, event, heirs)
        if second := arrangement.second_events[key]:
            second = second if second in members else heirs.get(second)
            second = second if event and second != event else None
        members[event].append(step if second == step.also else replace(step, also=second))
    return members


def _rerated(step: Description, was_in: str | None, event: str | None, heirs: Heirs) -> Description:
    """The step with the method's probabilities added up for events that have become one."""
    if step.confidence is None:
        return step
    is_new = event is not None and event not in heirs
    chances: dict[str | None, float] = defaultdict(float)
    chances[home := heirs[was_in] if was_in else None] = step.confidence
    for other in step.runners_up:
        chances[heirs.get(other.event)] += other.probability
    # The method knows nothing of a new event, so a step is as sure there as where it came from.
    own = min(round(chances.pop(home if is_new else event, 0.0), 3), 1.0)
    others = (Candidate(id, round(chance, 3)) for id, chance in chances.items() if id)
    runners_up = tuple(sorted(others, key=lambda other: -other.probability))
    return Description(step.sequence, step.position, step.text, own, runners_up, step.also)


def _event(id: str, steps: list[Description], arrangement: Arrangement) -> Event:
    if id in arrangement.labels:
        return Event(id, arrangement.labels[id], tuple(steps))
    key = arrangement.label_sources.get(id)
    source = next((step for step in steps if step.key == key), None) or _usual_wording(steps)
    return Event(id, shorten(source.text), tuple(steps), label_source=source.key)


def _usual_wording(steps: list[Description]) -> Description:
    """The step whose words the others use most, and of those the shortest.

    Logs are replayed, so another rule would rename the events that reviewers have made.
    """
    words = [set(step.text.casefold().split()) for step in steps]
    uses = Counter(word for step in words for word in step)
    merits = [sum(map(uses.__getitem__, step)) / (len(step) + 2) for step in words]
    return min(zip(steps, merits, strict=True), key=lambda pair: (-pair[1], pair[0].key))[0]


def _participants(arrangement: Arrangement) -> Iterator[Participant]:
    for id, label in arrangement.participant_labels.items():
        if nouns := tuple(noun for noun, own in arrangement.participant_of.items() if own == id):
            yield Participant(id, label, nouns)
