"""Matching a template's labels to steps by their words, which is quick enough for a request."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import log

from acquisition.corpus.records import StepKey
from alignment.decisions.statements import Keys
from alignment.script.labels import LIST_MARK
from alignment.script.structure import Event, Script
from loomcore.language.words import folded_words

STEM_LENGTH = 4
MIN_MATCH = 0.6
MIN_MATCH_OF_EVENT = 0.2
SEEDS = 5


def stems(text: str) -> frozenset[str]:
    return frozenset(word[:STEM_LENGTH] for word in folded_words(text.replace("_", " ")))


def template_labels(text: str) -> list[str]:
    """Reads a label from each line. InScript's "ScrEv_get_ready" gives "get ready"."""
    lines = (LIST_MARK.sub("", line.strip()).removeprefix("ScrEv_") for line in text.splitlines())
    labels = (" ".join(line.replace("_", " ").split()) for line in lines)
    first_spellings: dict[str, str] = {}
    for label in filter(None, labels):
        first_spellings.setdefault(label.casefold(), label)
    return list(first_spellings.values())


def match_template(
    labels: Sequence[str], script: Script
) -> Iterator[tuple[str, Event | None, Keys]]:
    """Gives each label the event that it fits best, or else a few steps, or else nothing."""
    worded = {step.key: stems(step.text) for step, _ in script.placements()}
    uses = Counter(stem for words in worded.values() for stem in words)

    def weight(words: frozenset[str]) -> float:
        return sum(log(1 + len(worded) / (1 + uses[stem])) for stem in words)

    def matches(label: str) -> dict[StepKey, float]:
        own = stems(label)
        return {
            step: 3 * weight(own & words) / (2 * weight(own) + weight(words))
            for step, words in worded.items()
            if own & words
        }

    match = {label: matches(label) for label in labels}
    fits = [
        (_fit(label, event, match[label]), label, event)
        for label in match
        for event in script.events
    ]
    event_of: dict[str, Event] = {}
    for fit, label, event in sorted(fits, key=lambda row: -row[0]):
        is_free = label not in event_of and all(event is not e for e in event_of.values())
        if fit >= MIN_MATCH_OF_EVENT and is_free:
            event_of[label] = event
    taken = {step.key for event in event_of.values() for step in event.descriptions}
    for label, scores in match.items():
        close = [step for step in scores if scores[step] >= MIN_MATCH and step not in taken]
        seeds = () if label in event_of else tuple(sorted(close, key=scores.__getitem__)[-SEEDS:])
        taken.update(seeds)
        yield label, event_of.get(label), seeds


def _fit(label: str, event: Event, scores: dict[StepKey, float]) -> float:
    if event.label.casefold() == label.casefold():
        return 2
    # The added step keeps a tiny event from beating the one that most people wrote.
    return sum(scores.get(s.key, 0) for s in event.descriptions) / (len(event.descriptions) + 1)
