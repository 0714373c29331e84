"""Fitting the network that ranks a mention's choices, and stacking its features."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from loomcore.language.arrays import Floats, Indices, floats
from loomcore.language.networks import Adam, Ranker, score_gradients

HIDDEN_UNITS = 24
EPOCHS = 8
ROWS_IN_BATCH = 48
LEARNING_RATE = 0.005

Rankings = tuple[Floats, Indices]
"""Features by row and choice, and each row's right choice."""


def stacked(features: list[ArrayLike]) -> Floats:
    """Features by mention, by type or by both, as one array of mentions, types and features."""
    return np.stack(np.broadcast_arrays(*features), axis=-1, dtype=np.float32)


def fit_ranker(groups: Sequence[Rankings], decay: float) -> Ranker:
    """By Adam, on standardised features. The result takes them as they are."""
    sample = np.vstack([features[::5].reshape(-1, features.shape[-1]) for features, _ in groups])
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 0.01
    random = np.random.default_rng(0)
    ranker = _untrained(len(mean), random)
    batches = [batch for _ in range(EPOCHS) for batch in _batches(groups, random)]
    optimiser = Adam(ranker, beta2=0.99)
    for step, (group, rows) in enumerate(batches, start=1):
        features, right = groups[group]
        given = (features[rows] - mean) / spread
        gradients = ranker.gradients(given, score_gradients(ranker.scores(given), right[rows]))
        penalised = (x + decay * weights for x, weights in zip(gradients, ranker, strict=True))
        optimiser.step(penalised, LEARNING_RATE * (1 - step / len(batches)))
    hidden = ranker.hidden / spread[:, None]
    return Ranker(hidden, ranker.bias - mean @ hidden, ranker.output, ranker.direct / spread)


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
        for group, (_, right) in enumerate(groups)
        for rows in np.array_split(random.permutation(len(right)), len(right) // ROWS_IN_BATCH + 1)
    ]
    return [batches[index] for index in random.permutation(len(batches))]
