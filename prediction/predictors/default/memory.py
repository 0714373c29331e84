"""The default model's memory of its training stories, and what the similar ones say of a gap.

It holds vectors and lemmas, and no sentence.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from loomcore.language.arrays import Floats, Indices, floats, softmax
from prediction.chains.events import Frame, Narrative, Slot, StoryEvent, event_of
from prediction.chains.gaps import Query
from prediction.predictors.default.clauses import AFTER, BEFORE, FADING, Clauses, Gap

STORIES = 30
TOPIC_SHARPNESS = 10.0
# For the story's topic; on each side the nearest clause and the near ones; the place in the story;
# the clause's own likeness to those around the gap, and to any that the query holds.
PLACE_WEIGHTS = floats([3, 3, 1, 3.5, 2, -3, 1, 2])
# A noun must lead "no argument" by this much, since a wrong one misleads more than none.
# The share is less for a verb that seldom lacks the argument: "I get" says nothing.
LEAST_WEIGHT = 0.002
LEAST_SHARE = 0.2


@dataclass
class StoryMemory:
    clauses: Clauses
    stories: Sequence[str]
    """The ids of the stories."""
    verbs: Sequence[str]
    frames: Sequence[Frame]
    dependencies: Sequence[str]
    """The main character's dependencies. The first is empty, for events without them."""
    events: NDArray[Any]
    """The numbers of each clause's verb, frame and dependency."""

    def __post_init__(self) -> None:
        self.verb, self.frame, self.dependency = self.events.T
        self.verb_numbers = {verb: number for number, verb in enumerate(self.verbs)}

    @classmethod
    def of(cls, narratives: Sequence[Narrative], clauses: Clauses) -> Self:
        verbs: dict[str, int] = {}
        frames: dict[Frame, int] = {}
        dependencies = {"": 0}
        events = np.empty((len(clauses.vectors), 3), np.int32)
        for start, narrative in zip(clauses.bounds, narratives, strict=False):
            main = narrative.chains()[0].entity
            for row, event in enumerate(narrative.events, start):
                dependency = slot.dependency if (slot := event.slot(main)) else ""
                events[row] = (
                    verbs.setdefault(event.predicate, len(verbs)),
                    frames.setdefault(event.frame, len(frames)),
                    dependencies.setdefault(dependency, len(dependencies)),
                )
        ids = [narrative.id for narrative in narratives]
        return cls(clauses, ids, list(verbs), list(frames), list(dependencies), events)


class Neighbours(NamedTuple):
    """The training stories that are most like a query."""

    stories: Indices
    """The numbers of the similar stories, the most similar first."""
    rows: Indices
    """The rows of all their clauses."""
    by_topic: Floats
    """Each row's share of the vote, by the likeness of its story alone."""
    traits: Floats
    """The features of each row that PLACE_WEIGHTS weighs."""

    @property
    def by_place(self) -> Floats:
        """Each row's share of the vote, by how well it would fill the gap."""
        return softmax(self.traits @ PLACE_WEIGHTS)


def find_neighbours(known: Clauses, gap: Gap) -> Neighbours:
    likeness = known.topics @ gap.topic
    count = min(STORIES, len(likeness))
    stories = np.argpartition(-likeness, count - 1)[:count]
    stories = stories[np.argsort(-likeness[stories], kind="stable")]
    found = known.only(stories)
    topic = likeness[stories][found.story]
    traits = floats(np.column_stack([topic, *_place_traits(found, gap)]))
    return Neighbours(stories, known.rows(stories), softmax(TOPIC_SHARPNESS * topic), traits)


def _place_traits(found: Clauses, gap: Gap) -> list[Floats]:
    places = np.arange(len(found.vectors))
    traits, around = [], np.zeros(len(places), np.float32)
    for side in (BEFORE, AFTER):
        nearest, near = gap.clauses.side(gap.places, side)[0, :2] @ found.vectors.T
        rows, exists = found.near(places, side)
        traits += [nearest[rows[:, 0]] * exists[:, 0], (near[rows] * exists) @ FADING]
        around += near
    before = found.room(places, BEFORE)
    length = before + found.room(places, AFTER) + 1
    own_length = np.maximum(length, gap.place + 1) if gap.is_open else len(gap.clauses.vectors)
    told = (found.vectors @ gap.clauses.vectors.T).max(axis=1)
    return [*traits, floats(abs(before / length - gap.place / own_length)), around, told]


@dataclass(frozen=True)
class Precedents:
    """What the similar stories say of a slot: how often they tell it, and with which nouns."""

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

        protagonist = self.query.protagonist_argument
        (subject,), (direct,), (preposition, other) = usual(0, 1), usual(1, 2), usual(2, 4)
        subject, direct, other = (
            "" if noun == protagonist.noun else noun for noun in (subject, direct, other)
        )
        return event_of(slot, protagonist, (subject, direct, preposition if other else "", other))

    def _telling(self, slot: Slot) -> Indices:
        verbs = self.memory.verb[self.neighbours.rows]
        return np.flatnonzero(verbs == self.memory.verb_numbers[slot.verb])
