"""Soft alignment of each pair of sequences: which step of yours is this step of mine?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alignment.induction.default.layout import Layout, Subset
from alignment.induction.default.settings import Settings
from loomcore.language.arrays import Floats, unit

SHARPNESS = 24.0
SELF_MATCH = 0.5
NO_MATCH_RANGE = (0.3, 0.42)
"""Unrelated sequences must not match, and many copies must not hide the real paraphrases."""


@dataclass(frozen=True)
class Matcher:
    """Matches steps with the steps of the sample.

    A step chooses among the steps of one other sequence, or none of them. So a loose paraphrase
    still wins where it has no rival, and a near miss loses where the right step stands beside it.
    """

    features: Floats
    layout: Layout
    sample: Subset
    settings: Settings

    def matches(self, part: Subset) -> Floats:
        """How surely each step of `part` and each of the sample choose one another."""
        inside = part is self.sample
        odds = (self._within_sample if inside else self._similarities(part)) - self._no_match
        odds *= SHARPNESS
        np.exp(odds, out=odds)
        among_ours = _normaliser(odds, part.layout)
        among_theirs = among_ours if inside else _normaliser(odds.T, self.sample.layout)
        odds *= among_ours[part.layout.sequence]
        odds *= np.repeat(among_theirs.T, self.sample.layout.lengths, axis=1)
        return odds

    def signatures(self, part: Subset) -> Floats:
        """Unit vectors that are close for steps that are alike and match the same other steps."""
        matches = self.matches(part)
        _, rows, columns = np.intersect1d(part.rows, self.sample.rows, return_indices=True)
        matches[rows, columns] = SELF_MATCH
        share = self.settings.matches
        return np.hstack(
            [share**0.5 * unit(matches), (1 - share) ** 0.5 * self.features[part.rows]]
        )

    def _similarities(self, part: Subset) -> Floats:
        ours = self.features[part.rows]
        similarities = ours @ (ours if part is self.sample else self.features[self.sample.rows]).T
        sequence = self.layout.sequence
        similarities[sequence[part.rows, None] == sequence[self.sample.rows]] = -1
        return similarities

    @cached_property
    def _within_sample(self) -> Floats:
        return self._similarities(self.sample)

    @cached_property
    def _no_match(self) -> float:
        """Where people agree closely, a match must be close too, and events come out finer."""
        best = self.sample.layout.maxima(self._within_sample)
        usual = best[best > -1].sum() / max((best > -1).sum(), 1)
        return float(np.clip(self.settings.strictness * usual, *NO_MATCH_RANGE))


def _normaliser(odds: Floats, layout: Layout) -> Floats:
    """The square root makes the product of both directions their geometric mean."""
    return (1 / np.sqrt(1 + layout.totals(odds))).astype(np.float32)
