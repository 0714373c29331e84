"""Settings for a whole process. Only commands and the server make them, never the Python API."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_is_a_command = False


def collect_less_often() -> None:
    """Scripts and stories are many small objects. This halves the time of an edit or an export."""
    gc.set_threshold(50_000, 20, 3)


def tune_for_a_command() -> None:
    global _is_a_command
    _is_a_command = True
    collect_less_often()


@contextmanager
def hidden_in_commands(module: str) -> Iterator[None]:
    """Keeps a library from importing a slow optional module. Later imports of it still work.

    Elsewhere, the caller's own code or another thread may need the two together.
    """
    if not _is_a_command or module in sys.modules:
        yield
        return
    sys.modules[module] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules[module]


def usable_cores() -> int:
    """A cluster's scheduler may allow fewer than the machine has."""
    has_affinity = hasattr(os, "sched_getaffinity")
    return len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
