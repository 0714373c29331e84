"""What the dictionary and the grammar of the steps say about a scenario's English nouns."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from alignment.script.english.dictionary import TENTHS, UNKNOWN, load_dictionary
from alignment.script.participation import Words
from alignment.script.roles.usage import Usage, numbered
from loomcore.language.arrays import Floats, floats, unit

WEIGHT_OF_LESSER_PART = 0.5


class Evidence:
    """Arrays have a row for each noun of `usage`, or for each use."""

    def __init__(self, usage: Usage) -> None:
        self.usage, dictionary = usage, load_dictionary()
        wholes, heads, modifiers = np.array(list(map(_dictionary_rows, usage.nouns))).T
        self.is_known = wholes != UNKNOWN
        rows = np.where(self.is_known, wholes, heads)
        self.uses_in_english = floats(dictionary.counts[rows, 0])
        self.kinds = floats(dictionary.kinds[rows] / TENTHS)
        self.kind = dict(zip(dictionary.kind_names, self.kinds.T, strict=True))
        self.head_meanings = unit(dictionary.meanings[heads])
        main, lesser = unit(dictionary.meanings[[rows, np.where(self.is_known, heads, modifiers)]])
        self.meanings = unit(main + WEIGHT_OF_LESSER_PART * lesser)

        self._verbs = [use.verb for use in usage.uses]
        self._prepositions = [use.preposition for use in usage.uses]
        self.verbs, self.prepositions = numbered(self._verbs), numbered(self._prepositions)
        self.is_governed = np.array(list(map(bool, self._prepositions)))
        self.places = telling(usage.counts(2 * usage.events + self.is_governed))
        """Each noun's uses in each event, with and without a preposition."""

    def after_prepositions(self, some: Collection[str]) -> Floats:
        """The share of each noun's uses."""
        return self.usage.means([word in some for word in self._prepositions])

    def with_verbs(self, some: Collection[str]) -> Floats:
        """The share of each noun's uses."""
        return self.usage.means([word in some for word in self._verbs])


def _dictionary_rows(noun: Words) -> tuple[int, int, int]:
    """The rows for the whole noun, its head and its last modifier."""
    dictionary, (*modifiers, word) = load_dictionary(), noun[-2:]
    own = dictionary.noun_row(word)
    head = own or dictionary.last_part_row(word)
    if not modifiers:
        return own, head, UNKNOWN
    return dictionary.noun_row(" ".join(noun[-2:])), head, dictionary.noun_row(modifiers[0])


def telling(counts: Floats) -> Floats:
    """Damps large counts, and the columns that many nouns share."""
    return floats(np.sqrt(counts / ((counts > 0).sum(axis=0) + 1)))


def probability(log_odds: ArrayLike) -> Floats:
    return floats((1 + np.tanh(floats(log_odds) / 2)) / 2)
