"""The array that the rankers read."""

import numpy as np
from numpy.typing import ArrayLike

from loomcore.language.arrays import Floats


def stacked(features: list[ArrayLike]) -> Floats:
    """Features by mention, by type or by both, as one array of mentions, types and features."""
    return np.stack(np.broadcast_arrays(*features), axis=-1, dtype=np.float32)
