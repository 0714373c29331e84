"""Settings for a whole process. Only commands and the server make them, never the Python API."""

import atexit
import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_is_a_command = False


def collect_less_often() -> None:
    """Collect garbage rarely. That saves a fifth of the time of importing DeScript."""
    gc.set_threshold(50_000, 20, 3)


def tune_for_a_command() -> None:
    global _is_a_command
    _is_a_command = True
    collect_less_often()
    # Python's last collections would walk every imported class, for 0.1 s or more.
    atexit.register(gc.freeze)


def close_after_a_command(close: Callable[[], None]) -> None:
    """Close what the last garbage collection would have closed, since commands skip it."""
    if _is_a_command:
        atexit.register(close)


@contextmanager
def hidden_in_commands(module: str) -> Iterator[None]:
    """Make a slow optional module look missing while a library is imported.

    Neither spaCy nor NLTK has a switch for this. Without PyTorch, the parser loads in 0.5 s and
    140 MB, not 1.3 s and 320 MB. Without scikit-learn and scipy.stats, WordNet loads in 0.3 s and
    105 MB, not 0.9 s and 240 MB. Later imports of the module still work. Outside commands nothing
    is hidden, as the caller's own code or another thread may need the two together.
    """
    if not _is_a_command or module in sys.modules:
        yield
        return
    sys.modules[module] = None  # type: ignore[assignment]  # Importing it raises ImportError.
    try:
        yield
    finally:
        del sys.modules[module]
