"""What each state told in training."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from loomcore.language.arrays import Indices
from prediction.narrative.counts import tally
from prediction.narrative.events import SUBJECT, Slot, StoryEvent
from prediction.narrative.hmm.emissions import Emissions
from prediction.narrative.hmm.sources import ToldScript
from textmapping.stories.coreference import PRONOUN_GROUPS

Cells = list[tuple[int, int]]


class EmissionCounts:
    def __init__(self, told: Sequence[ToldScript], vocabulary: Sequence[Slot]) -> None:
        self.slots = {slot: number for number, slot in enumerate(vocabulary)}
        self.words: dict[str, int] = {}
        self._slot_cells: Cells = []
        self._word_cells: Cells = []
        self._arguments = defaultdict[str, Counter[tuple[str, ...]]](Counter)
        for state, event in _told_events(told):
            self._count(state, event)
        main = (chain for one in told for x in one.tellings for chain in x.chains()[:1])
        led = [self.slots[slot] for chain in main for slot in chain.slots]
        self.leads = np.bincount(led, minlength=len(vocabulary)).astype(float)

    def _count(self, state: int, event: StoryEvent) -> None:
        for word in words_of(event):
            self._word_cells.append((self.words.setdefault(word, len(self.words)), state))
        for slot in filter(None, {event.slot(one.entity) for _, one in event.arguments()}):
            self._slot_cells.append((self.slots[slot], state))
            if slot.dependency == SUBJECT:
                self._arguments[f"{state} {self.slots[slot]}"][_objects(event)] += 1

    def of_slots(self, scripts: Indices) -> Emissions:
        return _emissions(self._slot_cells, len(self.slots), scripts)

    def of_words(self, scripts: Indices) -> Emissions:
        return _emissions(self._word_cells, len(self.words), scripts)

    def usual_arguments(self) -> dict[str, list[str]]:
        return {cell: list(seen.most_common(1)[0][0]) for cell, seen in self._arguments.items()}


def _emissions(cells: Cells, size: int, scripts: Indices) -> Emissions:
    items, states = np.array(cells, np.int32).T
    return Emissions(tally(items, states, (size, len(scripts))), scripts)


def _told_events(told: Sequence[ToldScript]) -> Iterator[tuple[int, StoryEvent]]:
    """Each with its state. An aside has its script's start."""
    start = 0
    for one in told:
        states = {event.id: start + n for n, event in enumerate(one.script.events, 1)}
        yield from ((states.get(x.type, start), x) for story in one.tellings for x in story.events)
        start += len(states) + 1


def words_of(event: StoryEvent) -> list[str]:
    """Its verb first, marked to keep "to water" apart from "water"."""
    nouns = (one.noun for _, one in event.arguments() if one.noun not in PRONOUN_GROUPS)
    return [f"to {event.predicate}", *nouns]


def _objects(event: StoryEvent) -> tuple[str, ...]:
    direct, other = (one.noun if one else "" for one in (event.object, event.prep_object))
    return direct, event.preposition, other
