"""The combiner, which weighs each candidate's clues into one score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from loomcore.language.arrays import Floats, Indices, floats, shares
from loomcore.language.networks import Ranker, score_gradients
from prediction.predictors.default.descent import Descent, Weights, random_layer

DESCENT = Descent(epochs=8, batch=32, rate=4e-3, decay=0.05)
HIDDEN = 24
RIVALS = 100


class Contest(NamedTuple):
    """A training example: the right candidate, in the first row, and a sample of the others."""

    clues: Floats
    log_chances: Floats
    """Each row's log chance of being drawn, which a sampled softmax takes off its score."""


def draw_contest(clues: Floats, right: int, start: Floats, random: np.random.Generator) -> Contest:
    """Draw rivals for the right candidate, mostly those that the starting weights favour."""
    scores = clues @ start
    chances = shares(np.exp(0.7 * (scores - scores.max())) + 1e-9)
    rows = np.r_[right, random.choice(len(clues), RIVALS, p=chances)]
    return Contest(clues[rows], np.log(chances[rows]))


@dataclass(frozen=True)
class Combiner:
    weights: Weights

    @classmethod
    def fit(cls, contests: Sequence[Contest], start: Floats, random: np.random.Generator) -> Self:
        """Learn from the contests. With few of them, the weights stay near `start`."""
        clues = floats([one.clues for one in contests]).reshape(-1, RIVALS + 1, len(start))
        log_chances = floats([one.log_chances for one in contests])
        every = clues.reshape(-1, len(start)) if contests else np.zeros((1, len(start)))
        scale = floats(np.maximum(every.std(axis=0), 0.3))
        fixed = {"centre": floats(every.mean(axis=0)), "scale": scale, "start": start * scale}
        learnt = {
            "hidden": random_layer(random, len(start), HIDDEN),
            "hidden_bias": np.zeros(HIDDEN, np.float32),
            "output": np.zeros(HIDDEN, np.float32),
            "linear": np.zeros_like(start),
        }
        combiner = cls(fixed | learnt)

        def gradients(batch: Indices) -> list[Floats]:
            return combiner._gradients(clues[batch].reshape(-1, len(start)), log_chances[batch])

        DESCENT.run(learnt, gradients, len(contests), random)
        return combiner

    def scores(self, clues: Floats) -> Floats:
        return self._ranker().scores(self._standardised(clues))

    def _gradients(self, clues: Floats, log_chances: Floats) -> list[Floats]:
        ranker, given = self._ranker(), self._standardised(clues)
        scores = ranker.scores(given).reshape(log_chances.shape) - log_chances
        return ranker.gradients(given, score_gradients(scores, 0))

    def _standardised(self, clues: Floats) -> Floats:
        return (clues - self.weights["centre"]) / self.weights["scale"]

    def _ranker(self) -> Ranker:
        """Only the difference from the starting weights is learnt, so decay leads back to them."""
        weights = self.weights
        direct = weights["start"] + weights["linear"]
        return Ranker(weights["hidden"], weights["hidden_bias"], weights["output"], direct)
