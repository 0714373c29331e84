"""Narrative chains by pointwise mutual information: Chambers and Jurafsky (2008).

A candidate scores the sum of its PMI with each slot of the chain, in whatever order. The paper
orders events with a classifier trained on TimeBank. Here the order of telling stands in for it.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from prediction.chains.events import Slot
from prediction.predictors.bigram import REACH
from prediction.predictors.interface import Scores
from prediction.predictors.pair_counts import PairCounts

CLUSTERED_SLOTS = 1_000
PAIRS_AT_ONCE = 500_000


class Pmi(PairCounts):
    name = "pmi"
    score_name = "summed PMI"
    reach = 20  # The paper has no limit, and its cost is the square of a chain's length.

    @cached_property
    def support(self) -> tuple[tuple[str, csr_array], tuple[str, csr_array]]:
        together = "in a chain with", (self.pairs + self.pairs.T).tocsr()
        return together, together

    @cached_property
    def weights(self) -> tuple[csr_array, csr_array]:
        weights = discounted_pmi(self.support[0][1])
        return weights, weights

    def in_order(self, slots: Sequence[Slot]) -> list[Slot]:
        """Sort the slots, so that those which most firmly come before the others stand first."""
        leads = self._precedence(slots).sum(axis=1)
        return [slots[place] for place in np.argsort(-leads, kind="stable")]

    def coherence(self, slots: Sequence[Slot]) -> float:
        """Sum the confidence of the pairs that are in their usual order, less that of the rest."""
        return float(np.triu(self._precedence(slots)).sum())

    def chains(self, least_pmi: float = 0.5) -> list[list[Slot]]:
        """Cluster the frequent slots by average linkage, and put each cluster in order."""
        size = min(len(self.vocabulary), CLUSTERED_SLOTS)
        if size < 2:
            return []
        pmi = self.weights[0][:size, :size].toarray()
        top = max(pmi.max(), least_pmi)
        tree = linkage(squareform(top - pmi, checks=False), "average")
        clusters: dict[int, list[Slot]] = {}
        for number, cluster in enumerate(fcluster(tree, top - least_pmi, "distance")):
            clusters.setdefault(cluster, []).append(self.vocabulary[number])
        return [self.in_order(slots) for slots in clusters.values() if len(slots) > 1]

    def _precedence(self, slots: Sequence[Slot]) -> Scores:
        """Return the log of how much more often the row comes first, negative if less often."""
        numbers = [self.numbers.get(slot, -1) for slot in slots]
        known = np.array(numbers) >= 0
        counts = self.pairs[numbers][:, numbers].toarray() * np.outer(known, known)
        return np.asarray(np.sign(counts - counts.T) * np.log1p(abs(counts - counts.T)))


class OrderedPmi(PairCounts):
    """Ordered PMI over 2-skip bigrams: Jans, Bethard, Vulić and Moens (2012).

    A candidate e scores PMI(c, e) for each slot c before the gap, and PMI(e, c) for each after it.
    """

    name = "ordered_pmi"
    score_name = "summed PMI"
    reach = REACH

    @cached_property
    def weights(self) -> tuple[csr_array, csr_array]:
        forward = discounted_pmi(self.pairs)
        return forward, forward.T.tocsr()


def discounted_pmi(counts: csr_array) -> csr_array:
    """Return each seen pair's PMI. Rare pairs count less, as in Pantel and Ravichandran (2004)."""
    of_row, of_column = counts.sum(axis=1), counts.sum(axis=0)
    total, pmi = float(of_row.sum()), np.empty(counts.nnz, np.float32)
    # In parts, since each step makes an array as long as all the pairs.
    for start in range(0, counts.nnz, PAIRS_AT_ONCE):
        part = np.arange(start, min(start + PAIRS_AT_ONCE, counts.nnz))
        first = of_row[np.searchsorted(counts.indptr, part, side="right") - 1]
        seen, second = counts.data[part], of_column[counts.indices[part]]
        rarer = np.minimum(first, second)
        discount = seen / (seen + 1) * rarer / (rarer + 1)
        pmi[part] = discount * np.log(seen * total / first / second)
    return csr_array((pmi, counts.indices, counts.indptr), shape=counts.shape)
