"""Skip-bigram probability: Jans, Bethard, Vulić and Moens (2012).

A candidate e scores the sum of log P(e | c) over the slots c before the gap, and of log P(c | e)
over those after it. Pairs are 2-skip bigrams, so the three nearest slots on each side count.
P(e | c) = (C(c, e) + PRIOR P(e)) / (C(c, *) + PRIOR). P(c | e) follows by Bayes' rule from the
same estimate on the reversed chains.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from prediction.chains.gaps import Query
from prediction.predictors.interface import Scores
from prediction.predictors.pair_counts import PairCounts

PRIOR = 150.0
REACH = 3


class Bigram(PairCounts):
    name = "bigram"
    reach = window = REACH

    @cached_property
    def weights(self) -> tuple[csr_array, csr_array]:
        (_, forward), (_, backward) = self.support
        return self._gains(forward), self._gains(backward)

    def score_all(self, query: Query) -> Scores:
        return log_probabilities(self.usual, self.summed(query), len(self.context(query)[0]))

    def _gains(self, counts: csr_array) -> csr_array:
        weights = counts.astype(np.float32)
        weights.data = gains(weights.data, self.usual[weights.indices])
        return weights

    @cached_property
    def usual(self) -> Scores:
        return np.asarray(self.frequencies / self.frequencies.sum())


def gains(counts: NDArray[Any], unigram: Scores) -> Scores:
    """Return log P(e | c) - log P(e), less a term that is the same for every e. Unseen is 0."""
    return np.asarray(np.log1p(counts / (PRIOR * unigram)))


def log_probabilities(unigram: Scores, summed_gains: Scores, before: int) -> Scores:
    """Rank as the paper does, whose sum holds log P(e) once for each slot before the gap."""
    scores = np.log(unigram) + summed_gains / max(before, 1)
    return np.asarray(scores - np.log(np.exp(scores).sum()))
