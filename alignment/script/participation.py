"""Finding the events that nouns take part in. It needs no encoder, so edits can afford it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from alignment.script.nouns import NounUse
from alignment.script.structure import Participant, Script

MIN_SEQUENCES = 2
MIN_SHARE_FOR_COMPOUND = 0.7
MIN_SHARE_OF_EVENT = 0.1


@dataclass
class Noun:
    """How a scenario uses a noun. Each set holds the sequences that use it in that way."""

    sequences: set[str] = field(default_factory=set)
    forms: defaultdict[tuple[str, str], set[str]] = field(default_factory=lambda: defaultdict(set))
    """The sequences by modifier and word. The empty modifier counts every use of the word."""
    events: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add(self, mention: NounUse, sequence: str, event: str | None) -> None:
        self.sequences.add(sequence)
        self.forms["", mention.word].add(sequence)
        self.forms[mention.modifier, mention.word].add(sequence)
        if event is not None:
            self.events[event].add(sequence)

    @property
    def name(self) -> str | None:
        """The noun's usual form, if two sequences share one. No single writer's words are kept."""
        uses = {form: len(users) for form, users in sorted(self.forms.items())}
        word = max((form for form in uses if not form[0]), key=uses.__getitem__)
        needed = max(MIN_SEQUENCES, MIN_SHARE_FOR_COMPOUND * uses[word])
        usual = [form for form in uses if form[1] == word[1] and uses[form] >= needed]
        return " ".join(usual[-1]).strip() if usual else None


def count_nouns(script: Script, mentions: Mapping[str, list[NounUse]]) -> dict[str, Noun]:
    """How the script uses each noun, by its singular. `mentions` has the nouns of each text."""
    nouns = defaultdict[str, Noun](Noun)
    for step, event in script.placements():
        for mention in mentions[step.text]:
            nouns[mention.noun].add(mention, step.sequence, event.id if event else None)
    return nouns


def events_with(nouns: Sequence[Noun], script: Script) -> tuple[str, ...]:
    """The ids of the events in which enough sequences use one of these nouns."""
    return tuple(
        event.id
        for event in script.events
        if (users := set[str]().union(*(noun.events.get(event.id, ()) for noun in nouns)))
        and len(users) >= max(MIN_SEQUENCES, MIN_SHARE_OF_EVENT * event.support)
    )


def with_participants(
    script: Script, participants: Iterable[Participant], mentions: Mapping[str, list[NounUse]]
) -> Script:
    """The script with these participants, each in the events that its nouns take part in.

    `mentions` are the `noun_uses` of any script with the same steps, which saves finding them.
    """
    if not (participants := list(participants)):
        return replace(script, participants=())
    nouns = count_nouns(script, mentions)
    by_word = {word: noun for noun in nouns.values() for _, word in noun.forms} | nouns

    def look_up(name: str) -> Noun:
        *modifiers, word = name.lower().split()
        if (noun := by_word.get(word)) and (not modifiers or noun.name == name.lower()):
            return noun
        return _as_whole_words(name, script)

    found = (
        replace(one, events=events_with(list(map(look_up, one.nouns)), script))
        for one in participants
    )
    return replace(script, participants=tuple(found))


def _as_whole_words(name: str, script: Script) -> Noun:
    """The uses of a noun that the method doesn't find by itself, such as a reviewer's own."""
    words = r"\s+".join(map(re.escape, name.split()))
    pattern, noun = re.compile(rf"(?<!\w){words}s?(?!\w)", re.IGNORECASE), Noun()
    for step, event in script.placements():
        if event and pattern.search(step.text):
            noun.events[event.id].add(step.sequence)
    return noun
