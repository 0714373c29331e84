"""Ordered PMI over 2-skip bigrams: Jans, Bethard, Vulić and Moens (2012).

A candidate e scores PMI(c, e) for each slot c before the gap, and PMI(e, c) for each after it.
"""

from functools import cached_property

from scipy.sparse import csr_array

from prediction.narrative.predictors.bigram import REACH
from prediction.narrative.predictors.pair_counts import PairCounts
from prediction.narrative.predictors.pmi import discounted_pmi


class OrderedPmi(PairCounts):
    name = "ordered_pmi"
    score_name = "summed PMI"
    reach = REACH

    @cached_property
    def weights(self) -> tuple[csr_array, csr_array]:
        forward = discounted_pmi(self.pairs)
        return forward, forward.T.tocsr()
