"""The training loop of the default model's network and combiner."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from loomcore.language.arrays import Floats, Indices, floats
from loomcore.language.networks import Adam
from loomcore.messages.progress import Progress, no_progress

Weights = dict[str, Floats]
Gradients = Callable[[Indices], Iterable[Floats]]
"""A function from some examples' numbers to their gradients, in the order of the weights."""


@dataclass(frozen=True)
class Descent:
    """Gradient descent over shuffled batches, at a rate that falls to zero."""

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
        optimiser = Adam(weights.values(), self.decay)
        count = -(-examples // self.batch)
        orders = (random.permutation(examples) for _ in range(self.epochs if examples else 0))
        batches = (batch for order in orders for batch in np.array_split(order, count))
        for step, batch in enumerate(batches):
            done = step / (count * self.epochs)
            progress(done, "Learning")
            optimiser.step(gradients(batch), self.rate * (1 - done))


def random_layer(random: np.random.Generator, inputs: int, outputs: int) -> Floats:
    return floats(random.uniform(-1, 1, (inputs, outputs)) / inputs**0.5)
