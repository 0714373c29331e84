"""The Levenshtein baseline of Regneri, Koller and Pinkal (2010): `msa` on spelling alone."""

from collections.abc import Sequence

import numpy as np

from alignment.induction.grouping import Grouping, Problem
from alignment.induction.regneri.msa import align_and_merge
from loomcore.language.arrays import Floats


def group_steps(problem: Problem) -> Grouping:
    return align_and_merge(problem, spelling_similarity)


def spelling_similarity(texts: Sequence[str]) -> Floats:
    """One minus the edit distance in characters, as a share of the longer text."""
    from spacy.matcher import levenshtein  # Compiled, unlike NLTK's. It needs no model.

    distances = np.zeros((len(texts), len(texts)), np.float32)
    for row, text in enumerate(texts):
        distances[row, :row] = [levenshtein(text, other) for other in texts[:row]]
    lengths = np.array([max(len(text), 1) for text in texts], np.float32)
    similarity: Floats = 1 - (distances + distances.T) / np.maximum.outer(lengths, lengths)
    return similarity
