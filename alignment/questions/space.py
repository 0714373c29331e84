"""Vectors for a scenario's steps, and their nested groups. No edit changes these."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from acquisition.corpus.records import StepKey
from alignment.decisions.wording import STEM_LENGTH, stems
from alignment.induction.default.meaning import TfIdf
from alignment.script.grammar import VERB_LAST, content_words, languages_of
from alignment.script.structure import Script
from loomcore.language.arrays import Floats, Indices, unit
from loomcore.language.encoder import Encoder
from loomcore.language.languages import ENGLISH
from loomcore.language.steps.encoder import for_steps
from loomcore.language.words import CONJUNCTIONS, DETERMINERS, VERB_OPENERS, plain, split_words

MAX_STEPS_AT_ONCE = 1500
"""More steps than this are halved first, as clustering takes quadratic time and memory."""

DIMENSIONS = 96
NEIGHBOUR_DIMENSIONS = 24
MAX_STEMS = 500
MAX_VERBS = 100
WEIGHT_OF_WORDS = 0.4
WEIGHT_OF_VERB = 0.8
"""The verb is added because sentence vectors put "get a bowl" too close to "fill the bowl"."""
WEIGHT_OF_CONTEXT = 0.4
PLACES = np.linspace(0, 1, 8, dtype=np.float32)
PLACE_WIDTH = 0.25
SUBJECT_SHARE = 0.3
"""A word that opens a larger share of the steps than this is the name of their actor."""
BEFORE_A_VERB = VERB_OPENERS | DETERMINERS | CONJUNCTIONS | {"to", "if", "when", "once", "after"}
DENDROGRAMS_KEPT = 512
Wordings = tuple[tuple[StepKey, str], ...]


class Dendrogram(NamedTuple):
    """Nested groups of steps, lined up so that group `i` is `rows[starts[i]:stops[i]]`."""

    rows: Indices
    starts: Indices
    stops: Indices

    @property
    def sizes(self) -> Indices:
        return self.stops - self.starts

    def members(self, group: int) -> Indices:
        return self.rows[self.starts[group] : self.stops[group]]

    def totals(self, values: Floats) -> Floats:
        """Adds up the rows of the steps in each group."""
        running = self._running(values)
        totals: Floats = running[self.stops] - running[self.starts]
        return totals

    def means(self, values: Floats, groups: Indices, columns: Indices) -> Floats:
        """For each of these groups, its steps' mean in one column."""
        running = self._running(values)
        totals = running[self.stops[groups], columns] - running[self.starts[groups], columns]
        return np.asarray(totals / self.sizes[groups], np.float32)

    def _running(self, values: Floats) -> Floats:
        running = np.zeros((len(self.rows) + 1, values.shape[1]), np.float32)
        np.cumsum(values[self.rows], axis=0, out=running[1:])
        return running


def build_dendrogram(rows: Indices, vectors: Floats) -> Dendrogram:
    """Clusters these rows by average linkage, and keeps every cluster that forms on the way."""
    count = len(rows)
    if count < 2:
        return Dendrogram(rows, np.arange(count), np.arange(count) + 1)
    own = vectors[rows]
    if count > MAX_STEPS_AT_ONCE:
        halves = np.array_split(rows[np.argsort(own[:, own.var(axis=0).argmax()])], 2)
        return concatenate([build_dendrogram(half, vectors) for half in halves])
    merges = linkage(squareform((1 - own @ own.T).clip(0), checks=False), "average")
    order = leaves_list(merges)
    firsts = np.argsort(order).tolist()
    for one, other in merges[:, :2].astype(int).tolist():
        firsts.append(min(firsts[one], firsts[other]))
    starts, sizes = np.array(firsts), np.r_[np.ones(count), merges[:, 3]].astype(np.intp)
    return Dendrogram(rows[order], starts, starts + sizes)


def concatenate(parts: Sequence[Dendrogram]) -> Dendrogram:
    offsets = np.cumsum([0, *(len(part.rows) for part in parts)])
    return Dendrogram(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.starts + offsets[index] for index, part in enumerate(parts)]),
        np.concatenate([part.stops + offsets[index] for index, part in enumerate(parts)]),
    )


def wordings_of(script: Script) -> Wordings:
    """Each step's key and text, which is all that a space depends on."""
    return tuple(sorted((step.key, step.text) for step, _ in script.placements()))


class StepSpace:
    """The steps' unit vectors. Arrays have a row for each step, sequence after sequence."""

    def __init__(self, wordings: Wordings, encoder: Encoder, language: str = ENGLISH) -> None:
        self.keys = [key for key, _ in wordings]
        self.rows = {key: row for row, key in enumerate(self.keys)}
        self.sequence: Indices = np.unique([k.sequence for k in self.keys], return_inverse=True)[1]
        texts = [plain(text) for _, text in wordings]
        languages = languages_of(((key.sequence, text) for key, text in wordings), language)
        verbs = _verbs(texts, [languages[key.sequence] for key in self.keys])
        self.verbs = _bags([[verb] for verb in verbs], MAX_VERBS)
        meanings = _meanings(texts, for_steps(encoder, language).encode(texts), self.verbs)
        self.contexts = _contexts(meanings[:, :NEIGHBOUR_DIMENSIONS], self.sequence)
        self.vectors = unit(np.hstack([meanings, WEIGHT_OF_CONTEXT * self.contexts]))
        # An answer changes two events, so the others needn't be clustered again.
        self._cached_dendrogram = lru_cache(DENDROGRAMS_KEPT)(self._cluster)

    def dendrogram(self, rows: Indices) -> Dendrogram:
        return self._cached_dendrogram(rows.tobytes())

    def typical_first(self, rows: Indices) -> Indices:
        vectors = self.vectors[rows]
        return rows[np.argsort(-(vectors @ vectors.sum(axis=0)).round(4), kind="stable")]

    def _cluster(self, rows: bytes) -> Dendrogram:
        return build_dendrogram(np.frombuffer(rows, np.intp), self.vectors)


def _verbs(texts: Sequence[str], languages: Sequence[str]) -> list[str]:
    """Finds each step's verb. Steps are short, so it is the first word that could be one.

    In Japanese, Turkish and the like it is the last.
    """
    steps = [
        split_words(text) if language == ENGLISH else content_words(text, language)
        for text, language in zip(texts, languages, strict=True)
    ]
    openings = Counter(words[0] for words in steps if words)
    actors = {word for word, uses in openings.items() if uses > SUBJECT_SHARE * len(steps)}
    passed = {one: set() if one in VERB_LAST else actors for one in set(languages)}
    passed[ENGLISH] = actors | BEFORE_A_VERB
    return [
        next((word[:STEM_LENGTH] for word in words if word not in passed[language]), "")
        for words, language in zip(steps, languages, strict=True)
    ]


def _bags(steps: Sequence[Collection[str]], max_words: int) -> Floats:
    words = [sorted(filter(None, step)) for step in steps]
    return TfIdf(words, max_words).bags(words)


def _meanings(texts: Sequence[str], vectors: Floats, verbs: Floats) -> Floats:
    """Joins sentence vectors, words and verbs, with the directions that matter most first."""
    words = _bags([stems(text) for text in texts], MAX_STEMS)
    parts = [unit(vectors - vectors.mean(axis=0)), WEIGHT_OF_WORDS * words, WEIGHT_OF_VERB * verbs]
    joined = np.hstack(parts)
    joined -= joined.mean(axis=0)
    directions = np.linalg.eigh(joined.T @ joined)[1][:, ::-1]
    return unit(joined @ directions[:, :DIMENSIONS])


def _contexts(meanings: Floats, sequence: Indices) -> Floats:
    """Vectors for a step's place in its sequence, the steps just before it, and those after."""
    lengths = np.bincount(sequence)
    earlier = np.arange(len(sequence)) - (np.cumsum(lengths) - lengths)[sequence]
    place = (earlier + 0.5) / lengths[sequence]

    def neighbour(offset: int) -> NDArray[np.floating]:
        exists = (earlier + offset >= 0) & (earlier + offset < lengths[sequence])
        return np.asarray(np.roll(meanings, -offset, axis=0) * exists[:, None] / 2 ** abs(offset))

    sides = (neighbour(way) + neighbour(2 * way) + neighbour(3 * way) for way in (-1, 1))
    places = np.exp(-(((place[:, None] - PLACES) / PLACE_WIDTH) ** 2))
    return unit(np.hstack([unit(part) for part in (places, *sides)]))
