"""A script's participants while their nouns are moved about."""

from collections import defaultdict

from alignment.decisions.statements import Cast
from alignment.script.structure import Event, Participant, Script

MIN_SEQUENCES = 2
MIN_SHARE_OF_EVENT = 0.1


class Casting:
    def __init__(self, base: Script) -> None:
        self._base = base
        self._labels = {one.id: one.label for one in base.participants}
        self._role_of: dict[str, str | None] = {
            noun: one.id for one in base.participants for noun in one.nouns
        }

    def apply(self, cast: Cast) -> None:
        self._role_of |= dict.fromkeys(cast.nouns, cast.participant)
        if cast.participant:
            self._labels[cast.participant] = cast.label

    def participants(self, script: Script) -> tuple[Participant, ...]:
        """Where neither the nouns nor an event's size changed, the method's finding stays."""
        sizes = {event.id: len(event.descriptions) for event in self._base.events}
        same = {e.id for e in script.events if sizes.get(e.id) == len(e.descriptions)}
        earlier = {one.id: one for one in self._base.participants}
        told = {event.id: _by_sequence(event) for event in script.events}
        found = []
        for id, label in self._labels.items():
            if not (nouns := tuple(noun for noun, role in self._role_of.items() if role == id)):
                continue
            old = earlier.get(id)
            settled, held = (same, old.events) if old and old.nouns == nouns else (set(), ())
            events = tuple(
                event.id
                for event in script.events
                if (event.id in held if event.id in settled else _often(nouns, told[event.id]))
            )
            found.append(Participant(id, label, nouns, events))
        return tuple(found)


def _by_sequence(event: Event) -> list[str]:
    """What each sequence says in this event, with a space before every word."""
    told: dict[str, str] = defaultdict(str)
    for step in event.descriptions:
        told[step.sequence] += f" {step.text.lower()}"
    return list(told.values())


def _often(nouns: tuple[str, ...], told: list[str]) -> bool:
    starts = [f" {noun.lower()}" for noun in nouns]
    users = {index for start in starts for index, text in enumerate(told) if start in text}
    return len(users) >= max(MIN_SEQUENCES, MIN_SHARE_OF_EVENT * len(told))
