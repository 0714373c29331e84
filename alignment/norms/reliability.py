"""Split-half reliability: how alike two halves of the people make the events' means."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import distance

SPLITS = 200
MIN_PEOPLE, MIN_EVENTS = 4, 3
MIN_SPREAD = 1e-6


def split_half(values: NDArray[np.floating]) -> float | None:
    """The mean correlation over seeded splits, raised to the whole group by Spearman and Brown.

    `values` is people by events, with NaN where one is missing. With too little data it is None.
    """
    if len(values) < MIN_PEOPLE:
        return None
    sides = np.tile(np.arange(len(values)) % 2, (SPLITS, 1))
    sides = np.random.default_rng(0).permuted(sides, axis=1).astype(float)
    known, filled = np.isfinite(values), np.nan_to_num(values)
    with np.errstate(invalid="ignore"):
        means = np.stack([half @ filled / (half @ known) for half in (sides, 1 - sides)], axis=1)
    usable = [one[:, np.isfinite(one).all(axis=0)] for one in means]
    correlations = [1 - distance.correlation(*one) for one in usable if _varies(one)]
    if not correlations:
        return None
    correlation = max(float(np.mean(correlations)), 0)
    return 2 * correlation / (1 + correlation)


def _varies(halves: NDArray[np.floating]) -> bool:
    return halves.shape[1] >= MIN_EVENTS and bool(np.ptp(halves, axis=1).min() > MIN_SPREAD)
