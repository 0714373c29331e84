"""What is known of English words before any scenario is read: their classes, kinds and meanings.

The table comes from WordNet 3.0, whose licence is in `dictionary.LICENSE`, and from the default
encoder. `benchmarks.structure_fitting.participants_dictionary` builds it.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

DICTIONARY_FILE = Path(__file__).with_name("dictionary.npz")
PLURALS = (
    *(("ies", "y"), ("s", ""), ("es", ""), ("ves", "f"), ("ves", "fe")),
    *(("men", "man"), ("children", "child"), ("feet", "foot"), ("mice", "mouse")),
)
PLURAL_ENDINGS = tuple(ending for ending, _ in PLURALS)
ENDINGS = (
    # The ending, what it replaces, and its rough share of a noun's uses and of a verb's.
    *((ending, base, 0.4, 0.1 * ending.endswith("s")) for ending, base in PLURALS),
    ("'s", "", 0.1, 0.0),
    ("ing", "", 0.0, 0.2),
    ("ing", "e", 0.0, 0.2),
    ("ed", "", 0.0, 0.3),
    ("ed", "e", 0.0, 0.3),
)
INFLECTED = tuple(ending for ending, *_ in ENDINGS)
MIN_LETTERS_OF_PART = 3
TENTHS = 10
UNKNOWN = 0
"""The row of zeros."""


class WordClasses(NamedTuple):
    """The shares of a word's uses. The rest are as an adjective or adverb."""

    noun: float
    verb: float


class Dictionary:
    """Arrays with a row for each word, or compound of two."""

    def __init__(self, path: Path) -> None:
        import numpy as np  # Scripts import this module, and opening a project should stay quick.

        with np.load(path) as arrays:
            words = arrays["words"].tobytes().decode().split("\n")
            self.counts = arrays["counts"]
            """How common it is as a noun, as a verb and as anything else."""
            self.kind_names: list[str] = arrays["kind_names"].tolist()
            self.kinds = arrays["kinds"]
            """The tenths of a noun's uses in which it is a person, a place and so on."""
            self.meanings = arrays["meanings"]
        self._rows = dict(zip(words, range(len(words)), strict=True))

    def classes(self, word: str) -> WordClasses | None:
        noun, verb, other = self._counts(word)
        if word.endswith(INFLECTED):
            for ending, base, of_noun, of_verb in ENDINGS:
                if word.endswith(ending):
                    counts = self._counts(word.removesuffix(ending) + base)
                    noun, verb = noun + of_noun * counts[0], verb + of_verb * counts[1]
        total = noun + verb + other
        return WordClasses(noun / total, verb / total) if total else None

    def is_plural_of(self, word: str, singular: str) -> bool:
        """Whether a word that looks like the plural is one: "clothes" and "news" are not."""
        return self._counts(word)[0] <= self._counts(singular)[0]

    def is_person(self, noun: str) -> bool:
        return bool(self.kinds[self.noun_row(noun), self.kind_names.index("person")] > TENTHS / 2)

    def has_compound(self, modifier: str, word: str) -> bool:
        compound = f"{modifier} {word}"
        return compound in self._rows or compound.removesuffix("s") in self._rows

    def noun_row(self, name: str) -> int:
        """The row of a noun or compound, in any number and with or without its hyphen."""
        for spelling in (name, name.replace("-", " "), name.replace("-", "").replace(" ", "")):
            forms = (spelling.removesuffix("'s"), *singulars(spelling))
            rows = [self._rows[form] for form in forms if form in self._rows]
            if rows := [row for row in rows if self.counts[row, 0]]:
                return max(rows, key=lambda row: self.counts[row, 0])
        return UNKNOWN

    def last_part_row(self, word: str) -> int:
        """The row of the noun that ends a word made of two: "light" for "nightlight"."""
        for cut in range(MIN_LETTERS_OF_PART, len(word) - MIN_LETTERS_OF_PART + 1):
            if word[:cut].rstrip("-") in self._rows and (row := self.noun_row(word[cut:])):
                return row
        return UNKNOWN

    def _counts(self, word: str) -> list[float]:
        counts: list[float] = self.counts[self._rows.get(word, UNKNOWN)].tolist()
        return counts


def singulars(word: str) -> list[str]:
    """What the word would be the plural of, by its ending alone."""
    if not word.endswith(PLURAL_ENDINGS):
        return []
    return [word.removesuffix(ending) + base for ending, base in PLURALS if word.endswith(ending)]


@cache
def load_dictionary() -> Dictionary:
    return Dictionary(DICTIONARY_FILE)
