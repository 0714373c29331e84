"""A check on context: steps in one place are one event only if they also say something alike.

Without it "take your change" and "enter your PIN" would merge, since each follows paying, and a
remark between two usual steps would join one of them.
"""

import numpy as np

from alignment.induction.default.clustering import cluster
from alignment.induction.default.layout import Subset
from loomcore.language.arrays import Floats, Indices

PAIRS_DRAWN = 20_000
BRANCH_QUANTILE = 0.3
"""Two parts of a cluster are branches if they are less alike than this quantile of all pairs."""
MIN_BRANCH_SHARE = 0.1
MIN_BRANCH_STEPS = 3
OFF_TOPIC_QUANTILE = 0.1
LIKENESS_WEIGHT = 0.15


class Likeness:
    """The encoder's own similarity, judged against that of the scenario's steps in general."""

    def __init__(self, vectors: Floats, sample: Subset) -> None:
        self._vectors, self._sample = vectors, sample
        self._sampled = vectors[sample.rows]
        some = self._sampled[:: len(self._sampled) ** 2 // PAIRS_DRAWN + 1]
        self._pairs = some @ self._sampled.T

    def split_branches(self, clusters: Indices, placed: Indices, granularity: float) -> Indices:
        """Splits clusters whose parts are unalike, unless they hold a reviewer's `placed` steps."""
        level = self._level(max(0, 1 - (1 - BRANCH_QUANTILE) / granularity))
        share = MIN_BRANCH_SHARE / granularity
        least = max(MIN_BRANCH_STEPS, share * len(self._sample.layout.lengths))
        clusters = clusters.copy()
        large = np.flatnonzero(np.bincount(clusters) >= 2 * least)
        for number in np.setdiff1d(large, clusters[placed]):
            rows = np.flatnonzero(clusters == number)
            # With this penalty and no threshold, parts merge while their mean likeness is higher.
            penalties = np.full((len(rows), len(rows)), level, np.float32)
            parts = cluster(self._sampled[rows], penalties, 0, np.arange(len(rows)))
            sizes = np.bincount(parts)
            for part in np.setdiff1d(np.flatnonzero(sizes >= least), sizes.argmax()):
                clusters[rows[parts == part]] = clusters.max() + 1
        return clusters

    def corrected(self, cosines: Floats, members: Floats) -> Floats:
        """Raises a step's cosine with the events whose members it is like, and bars the others."""
        totals = self._vectors @ (members.T @ self._sampled).T
        others = np.tile(members.sum(axis=0), (len(totals), 1))
        totals[self._sample.rows] -= members
        others[self._sample.rows] -= members
        likeness = np.divide(totals, others, out=np.ones_like(totals), where=others > 0)
        usual = self._level(0.5)
        credit = LIKENESS_WEIGHT * (likeness - usual) / (1 - usual)
        return np.where(likeness < self._level(OFF_TOPIC_QUANTILE), -1, cosines + credit)

    def _level(self, quantile: float) -> float:
        # The margin keeps rounding from telling identical steps apart.
        return float(np.quantile(self._pairs, quantile)) - 1e-3
