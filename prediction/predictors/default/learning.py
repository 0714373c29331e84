"""Gradient descent on NumPy arrays, for the network and the combiner."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from loomcore.language.arrays import Floats, Indices, floats, softmax
from loomcore.messages.progress import Progress, no_progress

Weights = dict[str, Floats]
Gradients = Callable[[Indices], Mapping[str, Floats]]
"""Those of the mean loss over the examples with these numbers."""


@dataclass(frozen=True)
class Descent:
    """AdamW (Loshchilov and Hutter 2019), at a rate that falls to zero."""

    epochs: int
    batch: int
    rate: float
    decay: float

    def run(
        self,
        weights: Weights,
        gradients: Gradients,
        examples: int,
        random: np.random.Generator,
        progress: Progress = no_progress,
    ) -> None:
        means = {name: np.zeros_like(array) for name, array in weights.items()}
        squares = {name: np.zeros_like(array) for name, array in weights.items()}
        count = -(-examples // self.batch)
        orders = (random.permutation(examples) for _ in range(self.epochs if examples else 0))
        batches = (batch for order in orders for batch in np.array_split(order, count))
        for step, batch in enumerate(batches, start=1):
            done = (step - 1) / (count * self.epochs)
            progress(done, "Learning")
            rate = self.rate * (1 - done)
            unbiased = rate * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            for name, gradient in gradients(batch).items():
                means[name] += 0.1 * (gradient - means[name])
                squares[name] += 0.001 * (gradient * gradient - squares[name])
                weights[name] *= 1 - rate * self.decay
                weights[name] -= unbiased * means[name] / (np.sqrt(squares[name]) + 1e-8)


def score_gradients(scores: Floats, right: Indices | int) -> Floats:
    """Those of the mean cross-entropy, for a row of scores an example."""
    errors = softmax(scores)
    errors[np.arange(len(errors)), right] -= 1
    return floats(errors / len(errors))


def random_layer(random: np.random.Generator, inputs: int, outputs: int) -> Floats:
    return floats(random.uniform(-1, 1, (inputs, outputs)) / inputs**0.5)
