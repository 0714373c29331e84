"""A small network that scores each choice from its features, whatever the number of choices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from loomcore.language.arrays import Floats, Indices, floats, softmax

HIDDEN_UNITS = 24
EPOCHS = 8
ROWS_IN_BATCH = 48
LEARNING_RATE = 0.005

Rankings = tuple[Floats, Indices]
"""Features by row and choice, and each row's right choice."""


def stacked(features: list[ArrayLike]) -> Floats:
    """Features by mention, by type or by both, as one array of mentions, types and features."""
    return np.stack(np.broadcast_arrays(*features), axis=-1, dtype=np.float32)


class Ranker(NamedTuple):
    hidden: Floats
    bias: Floats
    output: Floats
    direct: Floats

    def probabilities(self, features: Floats) -> Floats:
        return softmax(self._units(features) @ self.output + features @ self.direct)

    def _units(self, features: Floats) -> Floats:
        return floats(np.maximum(features @ self.hidden + self.bias, 0))

    def gradients(self, features: Floats, right: Indices) -> list[Floats]:
        errors = self.probabilities(features)
        errors[np.arange(len(right)), right] -= 1
        errors, rows = floats(errors.ravel() / len(right)), features.reshape(errors.size, -1)
        units = self._units(rows)
        inner = np.outer(errors, self.output) * (units > 0)
        return [rows.T @ inner, inner.sum(axis=0), errors @ units, errors @ rows]


def fit_ranker(groups: Sequence[Rankings], decay: float) -> Ranker:
    """By Adam, on standardised features. The result takes them as they are."""
    sample = np.vstack([features[::5].reshape(-1, features.shape[-1]) for features, _ in groups])
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 0.01
    random = np.random.default_rng(0)
    ranker = _untrained(len(mean), random)
    batches = [batch for _ in range(EPOCHS) for batch in _batches(groups, random)]
    moments = [(np.zeros_like(weights), np.zeros_like(weights)) for weights in ranker]
    for step, (group, rows) in enumerate(batches, start=1):
        features, right = groups[group]
        gradients = ranker.gradients((features[rows] - mean) / spread, right[rows])
        rate = LEARNING_RATE * (1 - step / len(batches)) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for weights, gradient, (first, second) in zip(ranker, gradients, moments, strict=True):
            gradient += decay * weights
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            weights -= rate * first / (np.sqrt(second) + 1e-8)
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
