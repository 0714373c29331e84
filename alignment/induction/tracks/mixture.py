"""Growing a fork into tracks: a latent class model in which only a few marks differ."""

from typing import NamedTuple

import numpy as np

from alignment.induction.tracks.contrast import Contrast
from alignment.induction.tracks.marks import Marks, Steps
from loomcore.language.arrays import Floats, Indices, floats, softmax

ROUNDS = 3
MIN_LIFT, MIN_EVIDENCE = 4.0, 2.0
"""A track's own mark is so many times as common in it as outside, with so much evidence."""
MIN_PROBABILITY = 0.5


class Mixture(NamedTuple):
    """Tracks by the marks that tell them apart."""

    codes: Indices
    evidence: Floats
    """That a mark is the track's own, or 0."""
    chances: Floats
    sizes: Floats

    @classmethod
    def grown(cls, marks: Marks, members: Floats) -> "Mixture":
        """`members` has a row for each track, with 1 for the sequences that start in it."""
        for _ in range(ROUNDS - 1):
            members = cls.fitted(marks, members).members(marks.steps)
        return cls.fitted(marks, members)

    @classmethod
    def fitted(cls, marks: Marks, members: Floats) -> "Mixture":
        evidence = _own_marks(marks, members)
        kept = evidence.any(axis=0)
        holders, sizes = members @ marks.holds[:, kept], members.sum(axis=1, keepdims=True)
        overall = (holders.sum(axis=0) + 0.5) / (sizes.sum() + 1)
        return cls(marks.codes[kept], evidence[:, kept], (holders + overall) / (sizes + 1), sizes)

    def members(self, steps: Steps) -> Floats:
        """Tracks by sequences. One that has no mark of its likeliest track stands in none."""
        holds = steps.holding(self.codes).T
        fit = np.log(self.chances) @ holds + np.log1p(-self.chances) @ (1 - holds)
        probabilities = softmax((fit + np.log1p(self.sizes)).T).T
        return floats((probabilities > MIN_PROBABILITY) & (self.evidence @ holds > 0))


def _own_marks(marks: Marks, members: Floats) -> Floats:
    """One step has many marks, so a track keeps only its best from each event."""
    contrast = Contrast.of(members, members.sum(axis=0) - members, marks.holds)
    is_own = (contrast.inside >= MIN_LIFT * contrast.outside) & (contrast.evidence >= MIN_EVIDENCE)
    evidence = (contrast.evidence * is_own).round(3)
    kept = np.zeros_like(evidence)
    for track, row in enumerate(evidence):
        ranked = np.argsort(-row, kind="stable")
        best = ranked[np.unique(marks.home[ranked], return_index=True)[1]]
        kept[track, best] = row[best]
    return kept
