"""The baseline of Pichotta and Mooney (2014): events by their frequency alone.

Only each document's protagonist counts in full. Over all chains the likeliest events would be those
of things, such as "put X", and the baseline would be too easy to beat.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from loomcore.messages.wording import counted
from prediction.chains.counts import slot_chains
from prediction.chains.events import Narrative, Slot
from prediction.chains.gaps import Query
from prediction.predictors.interface import DEFAULT_SETUP, Predictor, Scores, Setup

WEIGHT_OF_OTHERS = 0.01


@dataclass
class Unigram(Predictor):
    name = "unigram"

    frequencies: NDArray[np.int64]
    weights: Scores

    @classmethod
    def fit(cls, narratives: Sequence[Narrative], setup: Setup = DEFAULT_SETUP) -> Self:
        chains = slot_chains(narratives, setup.progress)
        firsts = np.cumsum([0, *(len(narrative.chains()) for narrative in narratives)])
        weights = np.where(np.isin(chains.chain, firsts), 1, WEIGHT_OF_OTHERS)
        sums = np.bincount(chains.items, weights).astype(np.float64)
        return cls(chains.vocabulary, chains.frequencies, sums)

    def score_all(self, query: Query) -> Scores:
        return np.asarray(np.log(self.weights / self.weights.sum()))

    def evidence(self, query: Query, slots: Sequence[Slot]) -> list[tuple[str, ...]]:
        return [seen_in_training(self.frequencies[self.numbers[slot]]) for slot in slots]


def seen_in_training(times: int) -> tuple[str]:
    """Word the evidence for an event that nothing in the context speaks for."""
    return (f"Seen {counted(int(times), 'time')} in training.",)
