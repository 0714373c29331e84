"""The training stories that are most like a query, and the places in them most like its gap."""

from typing import NamedTuple

import numpy as np

from loomcore.language.arrays import Floats, Indices, floats, softmax
from prediction.predictors.default.clauses import AFTER, BEFORE, FADING, Clauses, Gap

STORIES = 30
TOPIC_SHARPNESS = 10.0
# For the story's topic; on each side the nearest clause and the near ones; the place in the story;
# the clause's own likeness to those around the gap, and to any that the query holds.
PLACE_WEIGHTS = floats([3, 3, 1, 3.5, 2, -3, 1, 2])


class Neighbours(NamedTuple):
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
