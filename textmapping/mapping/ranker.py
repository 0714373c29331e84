"""Ranking a mention's types from named features, and fitting the network that does it.

Weights are kept with the names of their features, so the order of features plays no part.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from loomcore.language.arrays import Floats, Indices, floats
from loomcore.language.networks import Adam, Ranker, score_gradients
from textmapping.stories.mentions import TypeScore

HIDDEN_UNITS = 24
EPOCHS = 8
ROWS_IN_BATCH = 48
LEARNING_RATE = 0.005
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


class Rankings(NamedTuple):
    """Mentions to learn from: their features by mention and choice, and their right choices."""

    names: Names
    features: Floats
    right: Indices


def rankings_of(stories: Sequence[tuple[Features, Mapping[int, int]]]) -> Rankings:
    """Gathers the labelled mentions, from each story's features and its right choices by row."""
    names = np.array(list(stories[0][0]))
    tables = [stacked(features, names)[list(right)] for features, right in stories]
    choices = [choice for _, right in stories for choice in right.values()]
    return Rankings(names, np.concatenate(tables), np.array(choices, np.intp))


def fit_ranker(groups: Sequence[Rankings], decay: float) -> FeatureRanker:
    """Fits a ranker by Adam on standardised features. The result takes them unscaled."""
    sample = np.vstack([one.features[::5].reshape(-1, len(one.names)) for one in groups])
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 0.01
    random = np.random.default_rng(0)
    ranker = _untrained(len(mean), random)
    batches = [batch for _ in range(EPOCHS) for batch in _batches(groups, random)]
    optimiser = Adam(ranker, beta2=0.99)
    for step, (group, rows) in enumerate(batches, start=1):
        _, features, right = groups[group]
        given = (features[rows] - mean) / spread
        gradients = ranker.gradients(given, score_gradients(ranker.scores(given), right[rows]))
        penalised = (x + decay * weights for x, weights in zip(gradients, ranker, strict=True))
        optimiser.step(penalised, LEARNING_RATE * (1 - step / len(batches)))
    hidden = ranker.hidden / spread[:, None]
    network = Ranker(hidden, ranker.bias - mean @ hidden, ranker.output, ranker.direct / spread)
    return FeatureRanker(groups[0].names, network)


def _untrained(size: int, random: np.random.Generator) -> Ranker:
    return Ranker(
        floats(random.normal(0, size**-0.5, (size, HIDDEN_UNITS))),
        np.zeros(HIDDEN_UNITS, np.float32),
        floats(random.normal(0, 0.05, HIDDEN_UNITS)),
        np.zeros(size, np.float32),
    )


def _batches(groups: Sequence[Rankings], random: np.random.Generator) -> list[tuple[int, Indices]]:
    batches = [
        (group, rows)
        for group, (_, _, right) in enumerate(groups)
        for rows in np.array_split(random.permutation(len(right)), len(right) // ROWS_IN_BATCH + 1)
    ]
    return [batches[index] for index in random.permutation(len(batches))]
