"""The base of the models that sum a weight over pairs of a context slot and a candidate."""

import sys
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from loomcore.messages.wording import counted
from prediction.chains.counts import row_of, slot_chains
from prediction.chains.events import Narrative, Slot
from prediction.chains.gaps import Query
from prediction.predictors.interface import DEFAULT_SETUP, Predictor, Scores, Setup
from prediction.predictors.unigram import seen_in_training

REASONS = 3


@dataclass
class PairCounts(Predictor):
    reach: ClassVar[int]
    """How many places apart the two slots of a pair may stand in a chain."""
    window: ClassVar[int] = sys.maxsize
    """How many slots on each side of the gap count."""

    frequencies: NDArray[np.int64]
    pairs: csr_array
    """How often the column's slot comes after the row's."""

    @classmethod
    def fit(cls, narratives: Sequence[Narrative], setup: Setup = DEFAULT_SETUP) -> Self:
        chains = slot_chains(narratives, setup.progress)
        return cls(chains.vocabulary, chains.frequencies, chains.pairs(cls.reach))

    def __post_init__(self) -> None:
        """Compute now what the first prediction would otherwise wait for."""
        self.weights, self.support, self.numbers  # noqa: B018

    @property
    @abstractmethod
    def weights(self) -> tuple[csr_array, csr_array]:
        """What the row adds to the column's score, from before the gap and from after it."""

    def context(self, query: Query) -> tuple[list[int], list[int]]:
        """Return the numbers of the known slots before and after the gap."""
        before, after = (
            [self.numbers[slot] for slot in side if slot in self.numbers]
            for side in (query.chain_before[-self.window :], query.chain_after[: self.window])
        )
        return before, after

    def score_all(self, query: Query) -> Scores:
        return self.summed(query)

    def summed(self, query: Query) -> Scores:
        (before, after), (forward, backward) = self.context(query), self.weights
        total = np.zeros(len(self.vocabulary))
        for weights, rows in ((forward, before), (backward, after)):
            for row, times in Counter(rows).items():
                columns, values = row_of(weights, row)
                total[columns] += times * values
        return total

    def evidence(self, query: Query, slots: Sequence[Slot]) -> list[tuple[str, ...]]:
        numbers = [self.numbers[slot] for slot in slots]
        reasons: list[set[tuple[float, str]]] = [set() for _ in slots]
        for column, weight, reason in self._reasons(query, numbers):
            reasons[column].add((-weight, reason))
        return [
            tuple(reason for _, reason in sorted(found)[:REASONS])
            or seen_in_training(self.frequencies[number])
            for number, found in zip(numbers, reasons, strict=True)
        ]

    def _reasons(self, query: Query, numbers: list[int]) -> Iterator[tuple[int, float, str]]:
        sides = zip(self.context(query), self.weights, self.support, strict=True)
        for context, weights, (relation, counts) in sides:
            rows = list(dict.fromkeys(context))
            gains, seen = (matrix[rows][:, numbers].toarray() for matrix in (weights, counts))
            for row, column in zip(*np.nonzero((gains > 0) & (seen > 0)), strict=True):
                times = counted(int(seen[row, column]), "time")
                reason = f'Came {relation} "{self.vocabulary[rows[row]]}" {times}.'
                yield column, gains[row, column], reason

    @cached_property
    def support(self) -> tuple[tuple[str, csr_array], tuple[str, csr_array]]:
        """The counts behind `weights`, each with words for how the column stands to the row."""
        return ("after", self.pairs), ("before", self.pairs.T.tocsr())
