"""Spreading work over the cores. It pays where NumPy or the encoder's runtime does most of it."""

import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

MAX_THREADS = 8

Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_cores() -> int:
    """Count the cores that this process may use, which a cluster's scheduler can limit."""
    has_affinity = hasattr(os, "sched_getaffinity")
    return len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1


def on_all_cores(
    work: Callable[[Item], Result], items: Sequence[Item]
) -> Generator[Result, None, None]:
    """Yields the results in order. After an error, or if the caller stops, no more work starts."""
    if len(items) == 1:
        yield work(items[0])
        return
    pool = ThreadPoolExecutor(min(usable_cores(), MAX_THREADS))
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)
