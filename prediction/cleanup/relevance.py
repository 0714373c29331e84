"""The relevance classifier, which tells whether a step belongs to a scenario.

The features are five likenesses, and none names a topic, so they carry over to new scenarios.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from loomcore.language.arrays import Floats, floats, unit
from loomcore.language.encoder import Encoder, Vectors
from loomcore.language.words import plain
from prediction.formats.step_lists import Examples


class RelevanceClassifier(NamedTuple):
    usual_step: Floats
    usual_name: Floats
    weights: Floats

    @classmethod
    def fit(cls, examples: Examples, encoder: Encoder) -> Self:
        """Fit it on each step, once with its own scenario and once with another."""
        from sklearn.linear_model import LogisticRegression

        texts, own, other = paired_steps(examples)
        steps, names = encoder.encode(texts), encoder.encode([plain(name) for name in examples])
        centred = cls(steps.mean(axis=0), names.mean(axis=0), floats([]))
        features = np.vstack([centred._features(names[rows], steps) for rows in (own, other)])
        fitted = LogisticRegression(C=25, fit_intercept=False, max_iter=500)
        fitted.fit(features, np.repeat([1, 0], len(texts)))
        return centred._replace(weights=floats(fitted.coef_[0]))

    def probabilities(self, scenario: str, steps: Sequence[str], encoder: Encoder) -> Floats:
        """Return each step's probability of belonging to the scenario, from even prior odds."""
        vectors = encoder.encode([plain(text) for text in (scenario, *steps)])
        odds = self._features(vectors[[0] * len(steps)], vectors[1:]) @ self.weights
        return floats(1 / (1 + np.exp(-odds)))

    def _features(self, names: Vectors, steps: Vectors) -> Floats:
        likeness = (names * steps).sum(axis=1)
        particular = (unit(names - self.usual_name) * unit(steps - self.usual_step)).sum(axis=1)
        general = steps @ self.usual_step, names @ self.usual_step
        return np.stack([likeness, particular, particular**2, *general, np.ones(len(steps))], 1)


def paired_steps(examples: Examples) -> tuple[list[str], Sequence[int], Sequence[int]]:
    """List every step, the index of its scenario, and that of another drawn at random."""
    listed = [[plain(text) for steps in one for text in steps] for one in examples.values()]
    own = np.repeat(np.arange(len(listed)), [len(texts) for texts in listed])
    other = (own + np.random.default_rng(0).integers(1, len(listed), len(own))) % len(listed)
    return [text for texts in listed for text in texts], own.tolist(), other.tolist()
