"""Finding and damping directions among vectors that stand in the rows of an array."""

import numpy as np

from loomcore.language.arrays import TINY, Floats, unit


def main_directions(vectors: Floats, count: int) -> Floats:
    """Columns that span most of the variance (Halko, Martinsson and Tropp's range finder)."""
    noise = np.random.default_rng(0).standard_normal((vectors.shape[1], count), np.float32)
    scatter = vectors.T @ vectors
    basis: Floats = np.linalg.qr(scatter @ (scatter @ noise))[0]
    return basis


def damp(vectors: Floats, nuisance: Floats, floor: float) -> Floats:
    """Shrinks the directions in which `nuisance` varies by more than `floor` times its mean."""
    variances, directions = np.linalg.eigh(nuisance.T @ nuisance)
    relative = variances.clip(0) / max(variances.mean(), TINY)
    return unit(vectors @ (directions / np.sqrt(relative + floor)))
