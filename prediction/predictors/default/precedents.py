"""What the similar stories say of a slot: how often they tell it, and with which nouns."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from loomcore.language.arrays import Indices
from prediction.chains.events import OBJECT, SUBJECT, EventArgument, Slot, StoryEvent, bare_event
from prediction.chains.gaps import Query
from prediction.predictors.default.memory import StoryMemory
from prediction.predictors.default.neighbours import Neighbours

# A noun must lead "no argument" by this much, since a wrong one misleads more than none.
# The share is less for a verb that seldom lacks the argument: "I get" says nothing.
LEAST_WEIGHT = 0.002
LEAST_SHARE = 0.2


@dataclass(frozen=True)
class Precedents:
    memory: StoryMemory
    neighbours: Neighbours
    query: Query

    def evidence(self, slot: Slot) -> list[str]:
        places = self._telling(slot)
        stories = self.memory.clauses.story[self.neighbours.rows[places]]
        if not stories.size:
            return []
        best = self.memory.stories[stories[self.neighbours.by_place[places].argmax()]]
        count = f"{len(set(stories))} of the {len(self.neighbours.stories)}"
        return [f'Told in {count} most similar training texts, such as "{best}".']

    def event(self, slot: Slot) -> StoryEvent:
        """Give the slot the other arguments that most of the precedents have, by weight."""
        event = bare_event(slot, self.query.protagonist_argument)
        places = self._telling(slot)
        frames = [self.memory.frames[x] for x in self.memory.frame[self.neighbours.rows[places]]]
        weights = self.neighbours.by_place[places].tolist()

        def usual(start: int, end: int) -> tuple[str, ...]:
            votes: dict[tuple[str, ...], float] = defaultdict(float)
            for frame, weight in zip(frames, weights, strict=True):
                votes[frame[start:end]] += weight
            none = ("",) * (end - start)
            votes[none] += LEAST_WEIGHT + min(LEAST_SHARE * sum(weights), votes[none])
            return max(votes, key=votes.__getitem__)

        if slot.dependency != SUBJECT:
            event = replace(event, subject=self._argument(*usual(0, 1)))
        if slot.dependency != OBJECT:
            event = replace(event, object=self._argument(*usual(1, 2)))
        preposition, noun = usual(2, 4)
        if not event.prep_object and (other := self._argument(noun)):
            event = replace(event, preposition=preposition, prep_object=other)
        return event

    def _argument(self, noun: str) -> EventArgument | None:
        is_other = noun and noun != self.query.protagonist_argument.noun
        return EventArgument(noun) if is_other else None

    def _telling(self, slot: Slot) -> Indices:
        verbs = self.memory.verb[self.neighbours.rows]
        return np.flatnonzero(verbs == self.memory.verb_numbers[slot.verb])
