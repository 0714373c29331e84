"""Where a scenario's steps lie, by what they say and where they stand. No edit changes this."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from acquisition.corpus.records import StepKey
from alignment.decisions.wording import STEM_LENGTH, stems
from alignment.induction.grouping import plain
from alignment.questions.dendrogram import Dendrogram, nest
from alignment.script.structure import Script
from loomcore.language.arrays import Floats, Indices, unit
from loomcore.language.encoder import Encoder
from loomcore.language.words import CONJUNCTIONS, DETERMINERS, VERB_OPENERS, split_words

DIMENSIONS = 96
NEIGHBOUR_DIMENSIONS = 24
MAX_STEMS = 500
MAX_VERBS = 100
WEIGHT_OF_WORDS = 0.4
WEIGHT_OF_VERB = 0.8
"""Sentence vectors follow the nouns, so "get a bowl" lies too close to "fill the bowl"."""
WEIGHT_OF_CONTEXT = 0.4
PLACES = np.linspace(0, 1, 8, dtype=np.float32)
PLACE_WIDTH = 0.25
SUBJECT_SHARE = 0.3
"""A word that opens more of the steps than this is the stories' hero."""
BEFORE_A_VERB = VERB_OPENERS | DETERMINERS | CONJUNCTIONS | {"to", "if", "when", "once", "after"}
NESTINGS_KEPT = 512

Wordings = tuple[tuple[StepKey, str], ...]


def wordings_of(script: Script) -> Wordings:
    """All that a space depends on."""
    return tuple(sorted((step.key, step.text) for step, _ in script.placements()))


class StepSpace:
    """Arrays have a row for each step, sequence after sequence. Vectors have unit length."""

    def __init__(self, wordings: Wordings, encoder: Encoder) -> None:
        self.keys = [key for key, _ in wordings]
        self.rows = {key: row for row, key in enumerate(self.keys)}
        self.sequence: Indices = np.unique([k.sequence for k in self.keys], return_inverse=True)[1]
        texts = [plain(text) for _, text in wordings]
        self.verbs = _bags([[verb] for verb in _verbs(texts)], MAX_VERBS)
        meanings = _meanings(texts, encoder.encode(texts), self.verbs)
        self.contexts = _contexts(meanings[:, :NEIGHBOUR_DIMENSIONS], self.sequence)
        self.vectors = unit(np.hstack([meanings, WEIGHT_OF_CONTEXT * self.contexts]))
        # An answer changes two events, so the others needn't be clustered again.
        self._nested = lru_cache(NESTINGS_KEPT)(self._nest)

    def nesting(self, rows: Indices) -> Dendrogram:
        return self._nested(rows.tobytes())

    def typical_first(self, rows: Indices) -> Indices:
        vectors = self.vectors[rows]
        return rows[np.argsort(-(vectors @ vectors.sum(axis=0)).round(4), kind="stable")]

    def _nest(self, rows: bytes) -> Dendrogram:
        return nest(np.frombuffer(rows, np.intp), self.vectors)


def _verbs(texts: Sequence[str]) -> list[str]:
    """Steps are commands or short sentences, so the verb is the first word that could be one."""
    steps = [split_words(text) for text in texts]
    openings = Counter(words[0] for words in steps if words)
    passed = BEFORE_A_VERB | {
        w for w, uses in openings.items() if uses > SUBJECT_SHARE * len(steps)
    }
    return [next((w[:STEM_LENGTH] for w in words if w not in passed), "") for words in steps]


def _bags(steps: Sequence[Collection[str]], size: int) -> Floats:
    """The commonest words that several steps use, with the rarer ones weighing more."""
    uses = Counter(word for words in steps for word in sorted(words) if word)
    shared = [word for word, count in uses.most_common(size) if count > 1]
    columns = {word: column for column, word in enumerate(shared)}
    bags = np.zeros((len(steps), len(columns) + 1), np.float32)
    for row, words in enumerate(steps):
        bags[row, [columns[word] for word in words if word in columns]] = 1
    return unit(bags * np.sqrt(np.log(len(steps) / bags.sum(axis=0).clip(1))))


def _meanings(texts: Sequence[str], vectors: Floats, verbs: Floats) -> Floats:
    """The directions that matter most come first."""
    words = _bags([stems(text) for text in texts], MAX_STEMS)
    parts = [unit(vectors - vectors.mean(axis=0)), WEIGHT_OF_WORDS * words, WEIGHT_OF_VERB * verbs]
    joined = np.hstack(parts)
    joined -= joined.mean(axis=0)
    directions = np.linalg.eigh(joined.T @ joined)[1][:, ::-1]
    return unit(joined @ directions[:, :DIMENSIONS])


def _contexts(meanings: Floats, sequence: Indices) -> Floats:
    """A step's place in its sequence, the steps just before it, and those just after."""
    lengths = np.bincount(sequence)
    earlier = np.arange(len(sequence)) - (np.cumsum(lengths) - lengths)[sequence]
    place = (earlier + 0.5) / lengths[sequence]

    def neighbour(offset: int) -> NDArray[np.floating]:
        exists = (earlier + offset >= 0) & (earlier + offset < lengths[sequence])
        return np.asarray(np.roll(meanings, -offset, axis=0) * exists[:, None] / 2 ** abs(offset))

    sides = (neighbour(way) + neighbour(2 * way) + neighbour(3 * way) for way in (-1, 1))
    places = np.exp(-(((place[:, None] - PLACES) / PLACE_WIDTH) ** 2))
    return unit(np.hstack([unit(part) for part in (places, *sides)]))
