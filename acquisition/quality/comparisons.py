"""Measures of one answer against others: shared wording, topic and order."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from loomcore.language.arrays import unit
from loomcore.language.encoder import Vectors

ROWS_AT_ONCE = 200
SHARPNESS = 8
"""How strongly a step is matched to its nearest steps only."""
TRUST = 0.9
"""Below 1, so that no single pair of steps condemns a sequence."""


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def closest_earlier(answers: Sequence[Sequence[str]]) -> Iterator[tuple[int, float]]:
    """For each answer, the earlier one with most of its words and word pairs, and that share."""
    held = CountVectorizer(analyzer=_grams, binary=True).fit_transform(answers)
    sizes = np.diff(held.indptr)
    for start in range(0, len(answers), ROWS_AT_ONCE):
        end = start + ROWS_AT_ONCE
        shared = np.tril((held[start:end] @ held[:end].T).toarray(), start - 1)
        shares = shared.max(axis=1) / sizes[start:end]
        yield from zip(shared.argmax(axis=1).tolist(), shares.tolist(), strict=True)


def _grams(parts: Sequence[str]) -> list[str]:
    lines = [words(part) for part in parts]
    pairs = [f"{a} {b}" for line in lines for a, b in pairwise(line)]
    return [word for line in lines for word in line] + pairs or [" ".join(parts)]


class UsualOrder:
    """The order in which other people put steps like these."""

    def __init__(self, references: Sequence[Vectors]) -> None:
        steps = np.concatenate(references)
        self._centre = steps.mean(axis=0)
        self._steps = unit(steps - self._centre)
        self._owner = np.repeat(np.arange(len(references)), list(map(len, references)))
        signs = [np.sign(_gaps(len(one))).astype(np.float32) for one in references]
        self._before = sparse.block_diag(signs, "csr")
        self._together = abs(self._before)

    def evidence(self, steps: Vectors, own: int | None) -> float:
        """Above 0 if this order is likelier from a careful writer than from a shuffle.

        `own` is its index among the references, if it is one.
        """
        likeness = np.exp(SHARPNESS * unit(steps - self._centre) @ self._steps.T)
        likeness[:, self._owner == own] = 0
        agreement = (likeness @ self._before @ likeness.T) / (
            likeness @ self._together @ likeness.T + 1e-12
        )
        pairs = np.triu_indices(len(steps), 1)
        # Far pairs mostly repeat what the near ones say.
        weighed = np.log1p(TRUST * agreement[pairs]) / np.sqrt(_gaps(len(steps))[pairs])
        return float(weighed.sum() / np.sqrt(len(steps)))


def _gaps(length: int) -> NDArray[np.intp]:
    return np.arange(length) - np.arange(length)[:, None]
