"""The questions of the cloze tests. Every model is given the same ones."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from prediction.chains.events import EventArgument, Narrative, Slot, StoryEvent, event_of
from prediction.chains.gaps import Query, query_without

CHOICES = 5
SEQUENCE_LENGTH = 5
MOST_DRAWS = 200

Option = tuple[Slot, StoryEvent]


@dataclass(frozen=True)
class ClozeQuestion:
    """A question that holds out one of the protagonist's events."""

    narrative: Narrative
    place: int
    protagonist: int
    options: tuple[Option, ...]
    """The options to choose from, the right one first. Their slots differ."""

    @property
    def answer(self) -> Slot:
        return self.options[0][0]

    @property
    def slots(self) -> list[Slot]:
        return [slot for slot, _ in self.options]

    def query(self, *, with_after: bool) -> Query:
        return query_without(self.narrative, self.place, self.protagonist, with_after=with_after)

    def with_arguments(self, protagonist: EventArgument) -> list[StoryEvent]:
        """Keep only the options' nouns. Text, place and entities would give the right one away."""
        return [event_of(slot, protagonist, event.frame) for slot, event in self.options]


class Distractors:
    """Draws wrong options from the training protagonists' events, each as often as it is told."""

    def __init__(self, train: Sequence[Narrative]) -> None:
        self._pool: list[Option] = [
            (slot, narrative.events[place])
            for narrative in train
            for chain in narrative.chains()[:1]
            for slot, place in zip(chain.slots, chain.places, strict=True)
        ]
        self._counts = Counter(slot for slot, _ in self._pool)

    def beside(self, right: Option, draws: random.Random) -> tuple[Option, ...]:
        """Return the right option and wrong ones: CHOICES in all, if training has enough slots."""
        options = dict([right])
        for _ in range(MOST_DRAWS):
            options.setdefault(*draws.choice(self._pool))
            if len(options) == CHOICES:
                break
        return tuple(options.items())

    def log_frequency(self, slot: Slot) -> float:
        return log(self._counts[slot] + 0.5)


def questions_of(narrative: Narrative, distractors: Distractors, seed: int) -> list[ClozeQuestion]:
    """Make a question of each event of the longest chain, if that has two or more."""
    draws = random.Random(f"{seed} {narrative.id}")
    return [
        ClozeQuestion(narrative, place, chain.entity, distractors.beside(right, draws))
        for chain in narrative.chains()[:1]
        for slot, place in zip(chain.slots, chain.places, strict=True)
        if len(chain.slots) > 1 and (right := (slot, narrative.events[place]))
    ]
