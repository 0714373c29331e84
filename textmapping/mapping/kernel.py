"""Kernel ridge regression on labels: a classifier that is fitted by solving one system."""

from collections.abc import Mapping

import numpy as np
from scipy.linalg import solve

from loomcore.language.arrays import Floats, Indices, floats, unit


def joined(views: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    return unit(np.hstack([weight * views[name] for name, weight in weights.items()]))


class KernelClassifier:
    """Scores are near 1 for the label of like examples, and near 0 far from all examples."""

    def __init__(
        self, examples: Floats, labels: Indices, label_count: int, sharpness: float, ridge: float
    ) -> None:
        self._examples, self._sharpness = examples, sharpness
        likeness = self._likeness(examples)
        likeness[np.diag_indices_from(likeness)] += ridge
        targets = np.eye(label_count, dtype=np.float32)[labels]
        self._weights = solve(likeness, targets, assume_a="pos", overwrite_a=True)

    def scores(self, rows: Floats) -> Floats:
        return floats(self._likeness(rows) @ self._weights)

    def _likeness(self, rows: Floats) -> Floats:
        return floats(np.exp(self._sharpness * (rows @ self._examples.T - 1)))
