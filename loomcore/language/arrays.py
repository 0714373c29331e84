"""Arithmetic on rows of numbers. A row is the last axis, and results are 32-bit."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import ThreadpoolController

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

TINY = 1e-6
"""A length below this is rounding noise."""


def floats(values: ArrayLike) -> Floats:
    return np.asarray(values, np.float32)


def norms(rows: Floats) -> Floats:
    """Each row's length, but at least TINY, so that it can divide."""
    return floats(np.maximum(np.sqrt(np.einsum("...i,...i->...", rows, rows)), TINY))


def unit(rows: ArrayLike) -> Floats:
    """Scales each row to length 1. A row of zeros stays as it is."""
    rows = floats(rows)
    return floats(rows / norms(rows)[..., None])


def cosines(rows: ArrayLike) -> Floats:
    """Of each two rows."""
    rows = unit(rows)
    return floats(rows @ rows.T)


def shares(rows: ArrayLike) -> Floats:
    """Scales each row to the sum 1. A row of zeros stays as it is."""
    rows = floats(rows)
    return floats(rows / np.maximum(rows.sum(axis=-1, keepdims=True), 1e-30))


def softmax(rows: NDArray[np.floating]) -> Floats:
    return shares(np.exp(rows - rows.max(axis=-1, keepdims=True)))


def one_thread() -> AbstractContextManager[object]:
    """Holds BLAS to one thread.

    On small matrices more threads only spin, and their number changes the rounding.
    """
    pools = _thread_pools(len(sys.modules))
    limit: AbstractContextManager[object] = pools.limit(limits=1, user_api="blas")
    return limit


@lru_cache(1)
def _thread_pools(_modules_loaded: int) -> ThreadpoolController:
    """Finds the pools, which takes milliseconds. They are kept until an import may add one."""
    return ThreadpoolController()
