"""Numbers for words, with one number for all the rare ones."""

from collections import Counter
from collections.abc import Iterable, Sequence

UNKNOWN, NOTHING = 0, 1
"""NOTHING stands for the empty word: a missing argument, or the edge of a sentence."""


class Tokens:
    def __init__(self, known: Sequence[str]) -> None:
        self.known = list(known)
        self.words = ["?", "", *known]
        self._numbers = {word: number for number, word in enumerate(self.words) if number}

    @classmethod
    def frequent(cls, words: Iterable[str], most: int) -> "Tokens":
        counts = Counter(filter(None, words)).most_common(most)
        return cls([word for word, count in counts if count > 1])

    def __len__(self) -> int:
        return len(self.words)

    def number(self, word: str) -> int:
        return self._numbers.get(word, UNKNOWN)
