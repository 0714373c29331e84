"""The optimiser and the ranking network that mapping and prediction train on NumPy arrays.

The default install has no PyTorch. scikit-learn's networks have one output for each of a fixed set
of classes, so they can't rank choices that differ from row to row, and their optimiser is private.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from loomcore.language.arrays import Floats, Indices, floats, softmax


class Adam:
    """Adam (Kingma and Ba 2015), with the weight decay of Loshchilov and Hutter (2019)."""

    def __init__(self, weights: Iterable[Floats], decay: float = 0, beta2: float = 0.999) -> None:
        self._moments = [(array, np.zeros_like(array), np.zeros_like(array)) for array in weights]
        self._decay, self._beta2, self._steps = decay, beta2, 0

    def step(self, gradients: Iterable[Floats], rate: float) -> None:
        """Change the weights in place. The gradients come in the order of the weights."""
        self._steps += 1
        unbiased = rate * (1 - self._beta2**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for (weights, mean, square), gradient in zip(self._moments, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += (1 - self._beta2) * (gradient * gradient - square)
            weights *= 1 - rate * self._decay
            weights -= unbiased * mean / (np.sqrt(square) + 1e-8)


def score_gradients(scores: Floats, right: Indices | int) -> Floats:
    """Return the gradient of the mean cross-entropy, given a row of scores for each example."""
    errors = softmax(scores)
    errors[np.arange(len(errors)), right] -= 1
    return floats(errors / len(errors))


class Ranker(NamedTuple):
    """A network that scores each choice from its features, whatever the number of choices.

    A score is the sum of a linear part, `direct`, and the output of one hidden layer.
    """

    hidden: Floats
    bias: Floats
    output: Floats
    direct: Floats

    def scores(self, features: Floats) -> Floats:
        return floats(self._units(features) @ self.output + features @ self.direct)

    def probabilities(self, features: Floats) -> Floats:
        return softmax(self.scores(features))

    def gradients(self, features: Floats, errors: Floats) -> list[Floats]:
        """Backpropagate `errors`, the gradient of the scores, to each field in turn."""
        rows, errors = features.reshape(errors.size, -1), errors.ravel()
        units = self._units(rows)
        inner = np.outer(errors, self.output) * (units > 0)
        return [rows.T @ inner, inner.sum(axis=0), errors @ units, errors @ rows]

    def _units(self, features: Floats) -> Floats:
        return floats(np.maximum(features @ self.hidden + self.bias, 0))
