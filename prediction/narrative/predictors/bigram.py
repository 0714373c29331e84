"""Skip-bigram probability: Jans, Bethard, Vulić and Moens (2012).

P(b | a) = (C(a, b) + PRIOR P(b)) / (C(a, *) + PRIOR), so an unseen pair falls back on P(b).
"""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from prediction.narrative.predictors.interface import Scores
from prediction.narrative.predictors.pair_counts import PairCounts
from prediction.narrative.queries import Query

PRIOR = 300.0


class Bigram(PairCounts):
    name = "bigram"
    reach = 3

    @cached_property
    def weights(self) -> tuple[csr_array, csr_array]:
        (_, forward), (_, backward) = self.support
        return self._gains(forward), self._gains(backward)

    def score_all(self, query: Query) -> Scores:
        count = max(sum(map(len, self.context(query))), 1)
        scores = np.log(self._unigram) + super().score_all(query) / count
        return np.asarray(scores - np.logaddexp.reduce(scores))

    def _gains(self, counts: csr_array) -> csr_array:
        gains = counts.astype(np.float32)
        gains.data = np.log1p(gains.data / (PRIOR * self._unigram[gains.indices]))
        return gains

    @cached_property
    def _unigram(self) -> Scores:
        return np.asarray(self.frequencies / self.frequencies.sum())
