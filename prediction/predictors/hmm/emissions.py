"""What each state told in training, and so how likely it is to tell a word or a slot."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from loomcore.language.arrays import Indices
from prediction.chains.counts import Item, row_of, tally
from prediction.chains.events import Slot, StoryEvent
from prediction.predictors.hmm.lattice import Causes
from prediction.predictors.hmm.told_scripts import ToldScript
from prediction.predictors.interface import Scores
from textmapping.stories.coreference import PRONOUN_GROUPS

# Each prior counts as this many observations.
WEIGHT_OF_SCRIPT = 8.0
WEIGHT_OF_CORPUS = 800.0


@dataclass(frozen=True)
class Emissions:
    """The states' counts, smoothed with their script's, and those with the corpus's.

    An aside has the script's estimate. Its counts stand with the script's start.
    """

    counts: csr_array
    """A row is an item, and a column is a state."""
    scripts: Indices

    @classmethod
    def of(cls, told: Iterable[tuple[Item, int]], items: Sequence[Item], scripts: Indices) -> Self:
        """Count the pairs of an item and the state that told it."""
        numbers = {item: number for number, item in enumerate(items)}
        rows, states = np.array([(numbers[item], state) for item, state in told], np.int32).T
        return cls(tally(rows, states, (len(items), len(scripts))), scripts)

    def lifts(self, item: int | None) -> Causes:
        """Return the item's probability under each cause, over that in the whole corpus.

        None is an unseen item, which a well-attested event is least likely to tell.
        """
        counts = np.zeros(len(self.scripts))
        if item is not None:
            states, seen = row_of(self.counts, item)
            counts[states] = seen / self.overall[item]
        in_script = (np.bincount(self.scripts, counts) + WEIGHT_OF_CORPUS) / self._script_totals
        in_state = (counts + WEIGHT_OF_SCRIPT * in_script[self.scripts]) / self._state_totals
        return Causes(in_state, in_script)

    def mixture(self, causes: Causes) -> Scores:
        """Return each item's probability, given that of each cause."""
        of_states = causes.states / self._state_totals
        passed_on = WEIGHT_OF_SCRIPT * np.bincount(self.scripts, of_states)
        of_scripts = (causes.asides + passed_on) / self._script_totals
        seen = self.counts @ (of_states + of_scripts[self.scripts])
        return np.asarray(seen + WEIGHT_OF_CORPUS * of_scripts.sum() * self.overall)

    @cached_property
    def overall(self) -> Scores:
        return np.asarray(self.totals / self.totals.sum())

    @cached_property
    def totals(self) -> Scores:
        return np.asarray(self.counts.sum(axis=1))

    @cached_property
    def _state_totals(self) -> Scores:
        return np.asarray(self.counts.sum(axis=0) + WEIGHT_OF_SCRIPT)

    @cached_property
    def _script_totals(self) -> Scores:
        return np.asarray(np.bincount(self.scripts, self.counts.sum(axis=0)) + WEIGHT_OF_CORPUS)


def told_events(told: Sequence[ToldScript]) -> Iterator[tuple[int, StoryEvent]]:
    """Yield each told event with its state. That of an aside is its script's start."""
    start = 0
    for one in told:
        states = {event.id: start + n for n, event in enumerate(one.script.events, 1)}
        yield from ((states.get(x.type, start), x) for story in one.tellings for x in story.events)
        start += len(states) + 1


def slots_of(event: StoryEvent) -> Iterator[Slot]:
    return filter(None, {event.slot(one.entity) for _, one in event.arguments()})


def words_of(event: StoryEvent) -> list[str]:
    """List the event's verb and then its nouns. The verb is marked, as "water" can be both."""
    nouns = (one.noun for _, one in event.arguments() if one.noun not in PRONOUN_GROUPS)
    return [f"to {event.predicate}", *nouns]
