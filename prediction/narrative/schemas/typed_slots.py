"""Counting which nouns fill which slots."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from loomcore.language.arrays import Indices
from prediction.narrative.counts import NumberedChains, Numbers, tally
from prediction.narrative.events import Slot

MOST_ARGUMENTS = 3


@dataclass(frozen=True)
class TypedSlots:
    """`TypedChains` says what each count means."""

    chains: NumberedChains[Slot]
    nouns: Numbers
    """For each item of the chains, its type."""
    events: Indices
    """For each item, a number that only the items of its event share."""
    noun_count: int

    def shared(self, reach: int) -> csr_array:
        size, items = len(self.chains.vocabulary), self.chains.items
        columns, shape = self.nouns.astype(np.int64) * size + items, (size, self.noun_count * size)
        counts = csr_array(shape, dtype=np.int32)
        for first, second in self.chains.places(reach):
            rows = np.concatenate([items[first], items[second]])
            counts += tally(rows, np.concatenate([columns[second], columns[first]]), shape)
        return counts

    def filled(self) -> csr_array:
        size, items = len(self.chains.vocabulary), self.chains.items
        _, once = np.unique(self.chains.chain.astype(np.int64) * size + items, return_index=True)
        return tally(self.nouns[once], items[once], (self.noun_count, size))

    def lateness(self) -> csr_array:
        chain = self.chains.chain
        ranks = np.arange(len(chain)) - np.searchsorted(chain, chain)
        places = (ranks + 0.5) / np.bincount(chain)[chain] - 0.5
        shape = self.noun_count, len(self.chains.vocabulary)
        return csr_array((places.astype(np.float32), (self.nouns, self.chains.items)), shape=shape)

    def beside(self) -> NDArray[np.int32]:
        order = np.argsort(self.events, kind="stable")
        events, typed = self.events[order], np.column_stack([self.nouns, self.chains.items])[order]
        pairs = []
        for distance in range(1, MOST_ARGUMENTS):
            at = np.flatnonzero(events[distance:] == events[:-distance])
            one, other = typed[at], typed[at + distance]
            pairs += [np.hstack([one, other]), np.hstack([other, one])]
        rows, times = np.unique(np.vstack(pairs), axis=0, return_counts=True)
        return np.column_stack([rows, times]).astype(np.int32)
