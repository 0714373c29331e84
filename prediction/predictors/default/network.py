"""A network with one hidden layer, from the clauses around a gap to the verb in it.

A verb's output weights are partly a function of what it means, so rare verbs learn from like ones.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from loomcore.language.arrays import Floats, Indices, floats, unit
from loomcore.language.networks import score_gradients
from loomcore.messages.progress import Progress
from prediction.chains.counts import tally
from prediction.predictors.default.clauses import AFTER, BEFORE, Clauses, Gap
from prediction.predictors.default.descent import Descent, Weights, random_layer

DESCENT = Descent(epochs=5, batch=256, rate=2e-3, decay=0.05)
HIDDEN = 256
MOST_VERBS = 2_000
INPUT_SCALE = 4
INPUT_DROPOUT, HIDDEN_DROPOUT = 0.2, 0.3
OPEN_SHARE = 0.3
"""The share of the examples that are shown without what follows them."""

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Network:
    weights: Weights

    @classmethod
    def fit(
        cls,
        clauses: Clauses,
        verbs: Indices,
        is_main: Flags,
        meanings: Floats,
        random: np.random.Generator,
        progress: Progress,
    ) -> Self:
        """Fit it to `verbs`, which are rows of `meanings`. The rare ones share one output."""
        frequencies = np.bincount(verbs, minlength=len(meanings))
        common = np.argsort(-frequencies, kind="stable")[:MOST_VERBS]
        common = common[frequencies[common] > 1]
        outputs = np.full(len(meanings), len(common))
        outputs[common] = np.arange(len(common))
        trainer = NetworkTrainer(clauses, outputs[verbs], is_main, meanings[common], random)
        DESCENT.run(trainer.weights, trainer.gradients, len(verbs), random, progress)
        sharers = np.bincount(outputs, frequencies)[outputs]
        shares = np.log(np.maximum(frequencies, 1) / np.maximum(sharers, 1))
        kept = {name: trainer.weights[name] for name in ("hidden", "hidden_bias", "bias")}
        return cls(
            kept | {"output": trainer.output(), "outputs": outputs, "shares": floats(shares)}
        )

    def log_probabilities(self, gap: Gap) -> Floats:
        """Return each verb's log probability of filling the gap."""
        weights = self.weights
        given = _inputs(gap.clauses, gap.places, np.array([gap.is_main]), np.array([gap.is_open]))
        hidden = np.maximum(given[0] @ weights["hidden"] + weights["hidden_bias"], 0)
        scores = log_softmax(weights["output"] @ hidden + weights["bias"])
        return floats(scores[weights["outputs"]] + weights["shares"])


class NetworkTrainer:
    """Holds the network's weights during training, and computes their gradients."""

    def __init__(
        self,
        clauses: Clauses,
        answers: Indices,
        is_main: Flags,
        meanings: Floats,
        random: np.random.Generator,
    ) -> None:
        self.clauses, self.answers, self.is_main, self.random = clauses, answers, is_main, random
        size, width = len(meanings) + 1, clauses.vectors.shape[1]
        uses = tally(answers, np.arange(len(answers)), (size, len(answers))).astype(np.float32)
        self.traits = np.hstack([unit(uses @ clauses.vectors), np.pad(meanings, ((0, 1), (0, 0)))])
        self.weights: Weights = {
            "hidden": random_layer(random, 6 * (width + 1), HIDDEN),
            "hidden_bias": np.zeros(HIDDEN, np.float32),
            "by_trait": random_layer(random, self.traits.shape[1], HIDDEN),
            "by_verb": np.zeros((size, HIDDEN), np.float32),
            "bias": floats(np.log((uses.sum(axis=1) + 0.1) / len(answers))),
        }

    def output(self) -> Floats:
        return floats(self.traits @ self.weights["by_trait"] + self.weights["by_verb"])

    def gradients(self, places: Indices) -> list[Floats]:
        """Return the gradients for the clauses at these places, in the order of `weights`."""
        is_open = self.random.random(len(places)) < OPEN_SHARE
        given = _inputs(self.clauses, places, self.is_main[places], is_open)
        given *= self._kept(given, INPUT_DROPOUT)
        hidden = given @ self.weights["hidden"] + self.weights["hidden_bias"]
        gate = self._kept(hidden, HIDDEN_DROPOUT) * (hidden > 0)
        hidden *= gate
        output = self.output()
        errors = score_gradients(hidden @ output.T + self.weights["bias"], self.answers[places])
        by_verb, inner = errors.T @ hidden, errors @ output * gate
        return [
            given.T @ inner,
            inner.sum(axis=0),
            self.traits.T @ by_verb,
            by_verb,
            errors.sum(axis=0),
        ]

    def _kept(self, values: Floats, dropout: float) -> Floats:
        kept = self.random.random(values.shape, np.float32) >= dropout
        return floats(kept / np.float32(1 - dropout))


def _inputs(clauses: Clauses, places: Indices, is_main: Flags, is_open: Flags) -> Floats:
    """Build the network's input for each place. It never depends on the clause at the place."""

    def side(direction: int, flag: Flags) -> Floats:
        room = clauses.room(places, direction)
        vectors = clauses.side(places, direction).reshape(len(places), -1)
        return np.column_stack([vectors, floats([np.log1p(room) / 2, room == 0, flag]).T])

    # A query can't tell the end of a story from a story that breaks off.
    goes_on = ~is_open & (clauses.room(places, AFTER) > 0)
    sides = side(BEFORE, is_main), side(AFTER, goes_on) * goes_on[:, None]
    return floats(INPUT_SCALE * np.hstack(sides))
