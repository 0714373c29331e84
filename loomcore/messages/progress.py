"""Telling a caller how far long work has come. The callback may raise, to cancel it."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the share done, from 0 to 1, and the stage's name."""


def no_progress(share: float, stage: str) -> None:
    pass


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Return the callback for a stage that fills this span of the whole."""
    return lambda share, stage: progress(start + share * (end - start), stage)
