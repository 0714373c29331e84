"""Spreading work over the cores. It pays where NumPy or the encoder's runtime does most of it."""

import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import current_thread
from typing import TypeVar

MAX_THREADS = 8
THREAD_NAME = "on-all-cores"
"""Work on such a thread starts no further ones, as the cores are taken."""

Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_cores() -> int:
    """Count the cores that this process may use, which a cluster's scheduler can limit."""
    has_affinity = hasattr(os, "sched_getaffinity")
    return len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1


def on_all_cores(
    work: Callable[[Item], Result], items: Sequence[Item]
) -> Generator[Result, None, None]:
    """Yields the results in order. After an error, or if the caller stops, no more work starts.

    Work that has started runs to its end, so keep each item short.
    """
    if len(items) == 1 or current_thread().name.startswith(THREAD_NAME):
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(min(usable_cores(), MAX_THREADS), THREAD_NAME)
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)
