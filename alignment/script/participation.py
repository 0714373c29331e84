"""Finding the events that nouns take part in. It needs no encoder, so edits can afford it."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace

from alignment.script.noun_use import NounUse
from alignment.script.structure import Participant, Script
from loomcore.language.words import has_words

MIN_SEQUENCES = 2
MIN_SHARE_OF_EVENT = 0.1

Words = tuple[str, ...]
Users = defaultdict[str, set[str]]
"""The sequences that use a noun, by the id of the event."""


def longest_among(words: Words, nouns: Container[Words]) -> Words | None:
    """The noun that a use counts for: "waiting room" if that is among them, or else "room"."""
    return next((words[at:] for at in range(len(words)) if words[at:] in nouns), None)


def with_participants(
    script: Script, participants: Iterable[Participant], mentions: Mapping[str, list[NounUse]]
) -> Script:
    """The script with these participants, each in the events that its nouns take part in.

    `mentions` are the `noun_uses` of any script with the same steps, which saves finding them.
    """
    if not (participants := list(participants)):
        return replace(script, participants=())
    users = _users_by_name({name for one in participants for name in one.nouns}, script, mentions)
    found = (
        replace(one, events=_events_with([users[name] for name in one.nouns], script))
        for one in participants
    )
    return replace(script, participants=tuple(found))


def sequences_naming(script: Script) -> dict[str, set[str]]:
    """For each participant's id, the sequences that use one of its nouns in an event."""
    if not (names := {name for one in script.participants for name in one.nouns}):
        return {one.id: set() for one in script.participants}
    users = _users_by_name(names, script, script.noun_uses)
    return {
        one.id: set().union(*(some for name in one.nouns for some in users[name].values()))
        for one in script.participants
    }


def _users_by_name(
    names: Iterable[str], script: Script, mentions: Mapping[str, list[NounUse]]
) -> dict[str, Users]:
    phrases = {(use.words, use.form) for uses in mentions.values() for use in uses}
    singular = {form: words[-1] for words, form in phrases}
    nouns = {}
    for name in names:
        *modifiers, form = name.lower().split()
        nouns[name] = (*modifiers, singular.get(form, form))
    listed = set(nouns.values())
    noun_of = {words: longest_among(words, listed) for words, _ in phrases}
    users = {noun: Users(set) for noun in noun_of.values() if noun}
    for event in script.events:
        for step in event.descriptions:
            for use in mentions[step.text]:
                if noun := noun_of[use.words]:
                    users[noun][event.id].add(step.sequence)
    return {
        name: users[noun] if noun in users else _as_whole_words(name, script)
        for name, noun in nouns.items()
    }


def _as_whole_words(name: str, script: Script) -> Users:
    """The uses of a noun that the method doesn't find by itself, such as a reviewer's own."""
    users = Users(set)
    for step, event in script.placements():
        if event and has_words(step.text, name, "s?"):
            users[event.id].add(step.sequence)
    return users


def _events_with(nouns: Iterable[Users], script: Script) -> tuple[str, ...]:
    """The ids of the events in which enough sequences use one of these nouns."""
    users = Users(set)
    for noun in nouns:
        for id, sequences in noun.items():
            users[id] |= sequences
    return tuple(
        event.id
        for event in script.events
        if (count := len(users.get(event.id, ()))) >= MIN_SEQUENCES
        # Counting the support is the slow part, and it is at most the number of steps.
        and (
            count >= MIN_SHARE_OF_EVENT * (len(event.descriptions) + len(event.second_in))
            or count >= MIN_SHARE_OF_EVENT * event.support
        )
    )
