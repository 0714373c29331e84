"""Ranking a mention's types from named features.

Weights are kept with the names of their features, so the order of features plays no part.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from loomcore.language.arrays import Floats, floats
from loomcore.language.networks import Ranker
from textmapping.stories.mentions import TypeScore

MAX_CANDIDATES = 5
MIN_SCORE_OF_RUNNER_UP = 0.01

Features = dict[str, ArrayLike]
"""Features by name. Each has a value for each mention, for each choice, or for each pair."""
Candidates = tuple[TypeScore, ...]
Names = NDArray[np.str_]


def prefixed(prefix: str, features: Features) -> Features:
    return {f"{prefix} {name}": values for name, values in features.items()}


def with_shortfall(name: str, scores: Floats) -> Features:
    """Two features: the scores, and how far each falls short of its mention's best."""
    return {name: scores, f"{name} shortfall": shortfall(scores)}


def shortfall(scores: Floats) -> Floats:
    return floats(scores - scores.max(axis=1, keepdims=True))


def stacked(features: Features, names: Names) -> Floats:
    """The named features as one array, with the features on its last axis."""
    columns = [features[name] for name in names.tolist()]
    shape = np.broadcast_shapes(*set(map(np.shape, columns)))
    table = np.empty((*shape, len(columns)), np.float32)
    for number, column in enumerate(columns):
        table[..., number] = column
    return table


class FeatureRanker(NamedTuple):
    """A fitted network, and the names of the features that it takes."""

    names: Names
    network: Ranker

    def probabilities(self, features: Features) -> Floats:
        return self.network.probabilities(stacked(features, self.names))


def best_types(probabilities: Floats, names: Sequence[str | None]) -> list[Candidates]:
    """Each row's short list of types, best first. Ties go to the type that is listed first."""
    best = np.argsort(-probabilities, kind="stable")[:, :MAX_CANDIDATES]
    scores = np.take_along_axis(probabilities, best, axis=1).astype(float).round(3)
    return [
        tuple(
            TypeScore(str(names[index]), score)
            for index, score in zip(indices, row, strict=True)
            if score >= MIN_SCORE_OF_RUNNER_UP or score == row[0] > 0
        )
        for indices, row in zip(best.tolist(), scores.tolist(), strict=True)
    ]
