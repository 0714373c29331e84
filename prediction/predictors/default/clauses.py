"""Clauses as short vectors, and the vectors that sum up each side of a gap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from loomcore.language.arrays import Floats, Indices, floats, unit
from loomcore.language.encoder import Encoder, encode_roughly
from loomcore.messages.progress import Progress

DIMENSIONS = 128
MOST_SAMPLES = 20_000
TEXTS_AT_ONCE = 2_000
WHITENING = 0.25
BEFORE, AFTER = -1, 1
DISTANCES = np.arange(1, 9)
FADING = floats(0.65**DISTANCES)


@dataclass(frozen=True)
class Projection:
    """A projection onto the directions in which a corpus's vectors differ most.

    scikit-learn's PCA is no quicker, takes 0.9 s to import, and refuses a corpus with fewer clauses
    than DIMENSIONS.
    """

    centre: Floats
    axes: Floats

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        centre = vectors.mean(axis=0)
        spread = (vectors - centre).T @ (vectors - centre) / len(vectors)
        variances, axes = (part[..., -DIMENSIONS:] for part in np.linalg.eigh(spread))
        # A small corpus has directions in which nothing differs, and they must not be blown up.
        return cls(centre, floats(axes / np.maximum(variances, 1e-4) ** WHITENING))

    def __call__(self, vectors: Floats) -> Floats:
        return unit((vectors - self.centre) @ self.axes)


def embed(
    texts: Sequence[str], encoder: Encoder, random: np.random.Generator, progress: Progress
) -> tuple[Projection, Floats]:
    """Encode and project the texts. Only a sample is ever held at the encoder's full width."""
    distinct = sorted(set(texts))
    random.shuffle(distinct)

    def encoded(start: int) -> Floats:
        progress(start / len(distinct), "Encoding clauses")
        return encode_roughly(encoder, distinct[start : start + TEXTS_AT_ONCE])

    starts = range(0, len(distinct), TEXTS_AT_ONCE)
    first = MOST_SAMPLES // TEXTS_AT_ONCE
    sample = np.concatenate([encoded(start) for start in starts[:first]])
    project = Projection.of(sample)
    vectors = np.concatenate([project(sample), *(project(encoded(x)) for x in starts[first:])])
    rows = {text: row for row, text in enumerate(distinct)}
    return project, vectors[[rows[text] for text in texts]]


@dataclass(frozen=True)
class Clauses:
    """The clauses of several stories, end to end. In a query, the gap is a row of zeros."""

    vectors: Floats
    bounds: Indices
    """The row at which each story starts, and then the end of the last."""

    @cached_property
    def story(self) -> Indices:
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def rows(self, stories: Indices) -> Indices:
        return np.concatenate([np.arange(*self.bounds[story : story + 2]) for story in stories])

    def only(self, stories: Indices) -> "Clauses":
        lengths = np.diff(self.bounds)[stories]
        return Clauses(self.vectors[self.rows(stories)], np.r_[0, np.cumsum(lengths)])

    def room(self, places: Indices, side: int) -> Indices:
        """Count the clauses of its story that stand on this side of each place."""
        story = self.story[places]
        return (
            places - self.bounds[story] if side == BEFORE else self.bounds[story + 1] - places - 1
        )

    def near(self, places: Indices, side: int) -> tuple[Indices, NDArray[np.bool_]]:
        """Return the rows on this side of each place, nearest first, and which of them exist."""
        exists = self.room(places, side)[:, None] >= DISTANCES
        return places[:, None] + side * DISTANCES * exists, exists

    def side(self, places: Indices, side: int) -> Floats:
        """Sum up a side in three vectors: the nearest clause, the near ones fading out, and all."""
        rows, exists = self.near(places, side)
        near = self.vectors[rows] * exists[..., None]
        room = self.room(places, side)
        start = places - room if side == BEFORE else places + 1
        whole = self._sums[start + room] - self._sums[start]
        return np.stack([near[:, 0], unit(FADING @ near), unit(whole)], axis=1)

    @cached_property
    def topics(self) -> Floats:
        return unit(np.diff(self._sums[self.bounds], axis=0))

    @cached_property
    def _sums(self) -> Floats:
        sums = np.zeros((len(self.vectors) + 1, self.vectors.shape[1]), np.float32)
        np.cumsum(self.vectors, axis=0, out=sums[1:])
        return sums


@dataclass(frozen=True)
class Gap:
    clauses: Clauses
    place: int
    is_open: bool
    """Whether the story breaks off here, and so may go on for any length."""
    is_main: bool
    """Whether the missing event is one of the main character's."""

    @classmethod
    def between(cls, before: Floats, after: Floats, is_main: bool) -> Self:
        vectors = np.concatenate([before, np.zeros((1, before.shape[1]), np.float32), after])
        return cls(
            Clauses(vectors, np.array([0, len(vectors)])), len(before), not len(after), is_main
        )

    @property
    def places(self) -> Indices:
        return np.array([self.place])

    @property
    def topic(self) -> Floats:
        return floats(self.clauses.topics[0])
