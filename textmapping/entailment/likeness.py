"""How alike two words are, for where WordNet is silent."""

from functools import lru_cache

from loomcore.language.encoder import Encoder
from textmapping.entailment.lexicon import WORDS_REMEMBERED

VECTORS_REMEMBERED = WORDS_REMEMBERED // 8


class WordLikeness:
    def __init__(self, encoder: Encoder) -> None:
        self._vector = lru_cache(VECTORS_REMEMBERED)(lambda word: encoder.encode([word])[0])

    def __call__(self, word: str, other: str) -> float:
        return round(float(self._vector(word) @ self._vector(other)), 2)
