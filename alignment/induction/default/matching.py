"""A soft alignment of every two sequences, which pairs their steps."""

from dataclasses import dataclass

import numpy as np

from alignment.induction.default.layout import Layout, Subset
from loomcore.language.arrays import Floats, norms

SHARPNESS = 24.0
SELF_MATCH = 0.5
MATCH_SHARE = 0.6
"""The share of two signatures' cosine that comes from matching the same other steps."""
NO_MATCH = 0.42
"""The similarity at which a match is as likely as none."""


@dataclass(frozen=True)
class Matcher:
    """Matches steps with the steps of the sample.

    A step chooses among the steps of one other sequence, or none of them. So a loose paraphrase
    still wins where it has no rival, and a near miss loses where the right step stands beside it.
    """

    features: Floats
    sample: Subset

    def matches(self, subset: Subset) -> Floats:
        """How surely each step of `subset` and each of the sample choose one another."""
        inside = subset is self.sample
        odds = self._similarities(subset)
        odds -= NO_MATCH
        odds *= SHARPNESS
        np.exp(odds, out=odds)
        among_ours = _normaliser(odds, subset.layout)
        among_theirs = among_ours if inside else _normaliser(odds.T, self.sample.layout)
        odds *= among_ours[subset.layout.sequence]
        odds *= np.repeat(among_theirs.T, self.sample.layout.lengths, axis=1)
        return odds

    def signatures(self, subset: Subset, matches: Floats) -> Floats:
        """Unit vectors that are close for steps that are alike and match the same other steps."""
        signatures = np.hstack([matches, (1 - MATCH_SHARE) ** 0.5 * self.features[subset.rows]])
        matched = signatures[:, : matches.shape[1]]
        if subset is self.sample:
            np.fill_diagonal(matched, SELF_MATCH)
        matched *= MATCH_SHARE**0.5 / norms(matched)[:, None]
        return signatures

    def _similarities(self, subset: Subset) -> Floats:
        ours = self.features[subset.rows]
        if subset is not self.sample:
            return ours @ self.features[self.sample.rows].T
        similarities = ours @ ours.T
        similarities[subset.layout.same_sequence] = -1
        return similarities


def _normaliser(odds: Floats, layout: Layout) -> Floats:
    """Scales one direction's odds, so that both directions multiply to their geometric mean."""
    return (1 / np.sqrt(1 + layout.by_sequence.totals(odds))).astype(np.float32)
