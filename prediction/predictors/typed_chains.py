"""Typed narrative chains: Chambers and Jurafsky (2009).

An entity's type is its most frequent noun. For a type a, two slots are as similar as their PMI
plus WEIGHT times the logarithm of one more than the times that an a filled both. A candidate scores
its similarity to the chain's slots, with the type that suits chain and candidate best together.
The chain's own score is the same for all candidates, and is taken off.
"""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from loomcore.language.arrays import Indices
from loomcore.messages.wording import counted
from prediction.chains.counts import NumberedChains, number_chains, row_of, tally, with_progress
from prediction.chains.events import Narrative, Slot, noun_of
from prediction.chains.gaps import Query
from prediction.predictors.interface import DEFAULT_SETUP, Scores, Setup
from prediction.predictors.pmi import Pmi

WEIGHT = 0.5
"""The paper has 0.08, but on a small corpus that leaves PMI's liking for rare events."""
TYPES_TRIED = 8
"""Only the types that suit the chain best are tried with the candidates."""
MOST_ARGUMENTS = 3


@dataclass
class TypedChains(Pmi):
    name = "typed_chains"
    score_name = "typed similarity"

    nouns: Sequence[str]
    shared: csr_array
    """How often a noun filled two slots: the row, and column `noun * len(vocabulary) + slot`."""
    filled: csr_array
    """How many chains hold each noun and slot. This and the next two serve the schemas."""
    lateness: csr_array
    """The sum of each noun and slot's places in its chains, each from -0.5 to 0.5."""
    beside: NDArray[np.int32]
    """A row holds a noun, its slot, another noun of that event, its slot, and their count."""

    @classmethod
    def fit(cls, narratives: Sequence[Narrative], setup: Setup = DEFAULT_SETUP) -> Self:
        nouns, types, events = dict[str, int](), array("i"), array("q")

        def typed_chains() -> Iterator[Sequence[Slot]]:
            start = 0
            for narrative in with_progress(narratives, setup.progress):
                for chain in narrative.chains():
                    noun = noun_of(chain.entity, (narrative.events[x] for x in chain.places))
                    types.append(nouns.setdefault(noun, len(nouns)))
                    events.extend(start + place for place in chain.places)
                    yield chain.slots
                start += len(narrative.events)

        chains = number_chains(typed_chains())
        typed = TypedSlots(chains, np.array(types)[chains.chain], np.array(events), len(nouns))
        counts = chains.frequencies, chains.pairs(cls.reach)
        by_type = typed.shared(cls.reach), typed.filled(), typed.lateness(), typed.beside()
        return cls(chains.vocabulary, *counts, list(nouns), *by_type)

    def score_all(self, query: Query) -> Scores:
        _, gains = self._typed_gains(query)
        return np.asarray(self.summed(query) + WEIGHT * gains.max(axis=0))

    def evidence(self, query: Query, slots: Sequence[Slot]) -> list[tuple[str, ...]]:
        types, gains = self._typed_gains(query)
        chain, found = self._chain(query), []
        for slot, reasons in zip(slots, super().evidence(query, slots), strict=True):
            number = self.numbers[slot]
            noun = types[gains[:, number].argmax()]
            column = noun * len(self.vocabulary) + number
            times, other = max(((self.shared[x, column], x) for x in chain), default=(0, 0))
            shared = f'Shared "{self.nouns[noun]}" with "{self.vocabulary[other]}"'
            found.append(
                (*reasons, f"{shared} {counted(int(times), 'time')}.") if times else reasons
            )
        return found

    def _fillers(self, slot: int) -> tuple[Indices, Indices, Scores]:
        """Return the nouns that this slot shared, the slots it shared them with, and how often."""
        columns, counts = row_of(self.shared, slot)
        nouns, others = np.divmod(columns, len(self.vocabulary))
        return nouns, others, counts

    def _chain(self, query: Query) -> list[int]:
        before, after = self.context(query)
        return list(dict.fromkeys(before[-self.reach :] + after[: self.reach]))

    def _typed_gains(self, query: Query) -> tuple[Indices, Scores]:
        """Return the best types, and for each the chain's log counts with each slot added."""
        size, chain = len(self.vocabulary), self._chain(query)
        if not chain:
            return np.zeros(1, np.intp), np.zeros((1, size))
        nouns, others, counts = map(np.concatenate, zip(*map(self._fillers, chain), strict=True))
        logs, inside = np.log1p(counts), np.isin(others, chain, kind="table")
        of_chain = np.bincount(nouns[inside], logs[inside], len(self.nouns)) / 2
        reach = np.bincount(nouns, logs, len(self.nouns))
        types = np.lexsort((-reach, -of_chain))[:TYPES_TRIED]
        gains = [np.bincount(others[at], logs[at], size) for at in nouns == types[:, None]]
        return types, np.array(gains) + (of_chain[types] - of_chain.max())[:, None]


@dataclass(frozen=True)
class TypedSlots:
    """Counts which nouns fill which slots. `TypedChains` says what each count means."""

    chains: NumberedChains[Slot]
    nouns: NDArray[np.int32]
    """The type of each item of the chains."""
    events: Indices
    """A number for each item, which only the items of the same event share."""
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
