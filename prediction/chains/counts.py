"""Chains as arrays of numbers, and sparse counts of which slot follows which."""

from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from loomcore.language.arrays import Indices
from loomcore.messages.progress import Progress, no_progress
from prediction.chains.events import Narrative, Slot

NARRATIVES_A_REPORT = 500

Item = TypeVar("Item", bound=Hashable)


@dataclass(frozen=True)
class NumberedChains(Generic[Item]):
    """Chains in which each item is replaced by its index in the vocabulary."""

    vocabulary: list[Item]
    """The distinct items, the most frequent first."""
    items: NDArray[np.int32]
    """The numbered items of all chains, one chain after another."""
    chain: NDArray[np.int32]
    """The number of each item's chain."""

    @property
    def frequencies(self) -> NDArray[np.int64]:
        return np.bincount(self.items, minlength=len(self.vocabulary))

    def pairs(self, reach: int) -> csr_array:
        """Count how often the column follows the row in a chain, at most `reach` places on."""
        size = len(self.vocabulary)
        counts = csr_array((size, size), dtype=np.int32)
        for first, second in self.places(reach):
            counts += tally(self.items[first], self.items[second], (size, size))
        return counts

    def places(self, reach: int) -> Iterator[tuple[Indices, Indices]]:
        """Yield, for each distance up to `reach`, the places that are so far apart in a chain."""
        starts = np.arange(len(self.items))
        for distance in range(1, reach + 1):
            starts = starts[starts + distance < len(self.items)]
            starts = starts[self.chain[starts] == self.chain[starts + distance]]
            yield starts, starts + distance


def tally(rows: NDArray[Any], columns: NDArray[Any], shape: tuple[int, int]) -> csr_array:
    """Count how often each pair of a row and a column occurs."""
    return csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape=shape)


def row_of(matrix: csr_array, row: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return a row's columns and values, much more quickly than indexing does."""
    span = slice(*matrix.indptr[row : row + 2])
    return matrix.indices[span], matrix.data[span]


def number_chains(chains: Iterable[Sequence[Item]]) -> NumberedChains[Item]:
    numbers: dict[Item, int] = {}
    items, lengths = array("i"), array("i")
    for chain in chains:
        items.extend([numbers.setdefault(item, len(numbers)) for item in chain])
        lengths.append(len(chain))
    met, found = list(numbers), np.array(items, np.int32)
    order = np.argsort(-np.bincount(found, minlength=len(met)), kind="stable")
    owners = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    return NumberedChains(
        [met[n] for n in order], np.argsort(order).astype(np.int32)[found], owners
    )


def with_progress(narratives: Sequence[Narrative], progress: Progress) -> Iterable[Narrative]:
    for number, narrative in enumerate(narratives):
        if number % NARRATIVES_A_REPORT == 0:
            progress(number / len(narratives), "Counting events")
        yield narrative


def slot_chains(
    narratives: Sequence[Narrative], progress: Progress = no_progress
) -> NumberedChains[Slot]:
    """Number the chains of every entity, not only the protagonist's, as Jans et al. (2012) do."""
    read = with_progress(narratives, progress)
    return number_chains(chain.slots for narrative in read for chain in narrative.chains())
