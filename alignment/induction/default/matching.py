"""A soft alignment of every two sequences, which pairs their steps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alignment.induction.default.layout import Layout, Subset
from alignment.induction.default.settings import Settings
from loomcore.language.arrays import Floats, unit

SHARPNESS = 24.0
SELF_MATCH = 0.5
NO_MATCH_RANGE = (0.3, 0.42)
"""The bounds of the similarity that counts as a match.

Unrelated sequences must not match, and many copies must not hide the real paraphrases.
"""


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

    def matches(self, subset: Subset) -> Floats:
        """How surely each step of `subset` and each of the sample choose one another."""
        inside = subset is self.sample
        odds = (self._within_sample if inside else self._similarities(subset)) - self._no_match
        odds *= SHARPNESS
        np.exp(odds, out=odds)
        among_ours = _normaliser(odds, subset.layout)
        among_theirs = among_ours if inside else _normaliser(odds.T, self.sample.layout)
        odds *= among_ours[subset.layout.sequence]
        odds *= np.repeat(among_theirs.T, self.sample.layout.lengths, axis=1)
        return odds

    def signatures(self, subset: Subset) -> Floats:
        """Unit vectors that are close for steps that are alike and match the same other steps."""
        matches = self.matches(subset)
        _, rows, columns = np.intersect1d(subset.rows, self.sample.rows, return_indices=True)
        matches[rows, columns] = SELF_MATCH
        share = self.settings.matches
        return np.hstack(
            [share**0.5 * unit(matches), (1 - share) ** 0.5 * self.features[subset.rows]]
        )

    def _similarities(self, subset: Subset) -> Floats:
        ours = self.features[subset.rows]
        similarities = ours @ (ours if subset is self.sample else self.features[self.sample.rows]).T
        sequence = self.layout.sequence
        similarities[sequence[subset.rows, None] == sequence[self.sample.rows]] = -1
        return similarities

    @cached_property
    def _within_sample(self) -> Floats:
        return self._similarities(self.sample)

    @cached_property
    def _no_match(self) -> float:
        """The similarity at which a match is as likely as none.

        Where people agree closely, a match must be close too, and events come out finer.
        """
        best = self.sample.layout.maxima(self._within_sample)
        usual = best[best > -1].sum() / max((best > -1).sum(), 1)
        return float(np.clip(self.settings.strictness * usual, *NO_MATCH_RANGE))


def _normaliser(odds: Floats, layout: Layout) -> Floats:
    """Scales one direction's odds, so that both directions multiply to their geometric mean."""
    return (1 / np.sqrt(1 + layout.totals(odds))).astype(np.float32)
