"""The paper's similarity: a weighted sum of WordNet scores for predicate, subject and objects."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from alignment.induction.regneri.frames import parse_frames
from loomcore.language.arrays import Floats
from loomcore.language.wordnet import load_wordnet

PREDICATE_WEIGHT, SUBJECT_WEIGHT, OBJECT_WEIGHT = 0.5, 0.1, 0.4
SYNONYM, HYPERNYM, SIBLING = 0.8, 0.5, 0.2
"""The same word scores 1, and words with none of these relations 0."""
COMMON_SENSES = 3


def semantic_similarity(texts: Sequence[str]) -> Floats:
    """A part that both steps lack gives its weight to the other parts."""
    predicates, subjects, objects = zip(*parse_frames(texts), strict=True)
    total, weights = np.zeros((2, len(texts), len(texts)), np.float32)
    for weight, parts, word_class in (
        (PREDICATE_WEIGHT, predicates, "v"),
        (SUBJECT_WEIGHT, subjects, "n"),
        (OBJECT_WEIGHT, objects, "n"),
    ):
        present = np.array([bool(part) for part in parts])
        total += weight * _part_similarity(parts, word_class)
        weights[np.logical_or.outer(present, present)] += weight
    np.divide(total, weights, out=total, where=weights > 0)
    similarity: Floats = total
    return similarity


def _part_similarity(parts: Sequence[tuple[str, ...]], word_class: str) -> Floats:
    """The mean score of each word with its best match on the other side, both ways round."""
    words = sorted({word for part in parts for word in part})
    index = {word: i for i, word in enumerate(words)}
    scores = _word_similarity(words, word_class)
    best, shares = np.zeros((2, len(parts), len(words)), np.float32)
    for row, part in enumerate(parts):
        if columns := list({index[word] for word in part}):
            best[row] = scores[columns].max(axis=0)
            shares[row, columns] = 1 / len(columns)
    one_way = shares @ best.T
    return np.asarray((one_way + one_way.T) / 2, np.float32)


def _word_similarity(words: Sequence[str], word_class: str) -> Floats:
    wordnet = load_wordnet()
    members, children = defaultdict(list), defaultdict(list)
    for i, word in enumerate(words):
        for sense in wordnet.synsets(word, word_class)[:COMMON_SENSES]:
            members[sense].append(i)
            for parent in sense.hypernyms():
                children[parent].append(i)
    scores = np.eye(len(words), dtype=np.float32)
    for score, lefts, rights in (
        (SYNONYM, members, members),
        (HYPERNYM, members, children),
        (SIBLING, children, children),
    ):
        for sense in lefts.keys() & rights.keys():
            block = np.ix_(lefts[sense], rights[sense])
            scores[block] = np.maximum(scores[block], score)
    return np.maximum(scores, scores.T)
