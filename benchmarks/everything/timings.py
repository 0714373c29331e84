"""What is measured of one case."""

import re
import sys
import time
from collections.abc import Callable, Iterable
from statistics import median
from typing import NamedTuple

from loomcore.messages.refusal import Refusal
from prediction.predictors.extra import has_neural

PAGE, API, COMMAND, PYTHON = "Page", "API call", "Command", "Python call"
REPEATS = 3
SECONDS_OF_REPEATS = 0.5
SECONDS_TOO_LONG_TO_REPEAT = 8


class Timing(NamedTuple):
    interface: str
    name: str
    seconds: float
    processor_seconds: float
    first_seconds: float | None = None
    """The time of the first run, before this process's caches were warm."""
    queries: int | None = None
    kilobytes: float | None = None
    megabytes: float | None = None
    """Peak memory."""
    failure: str = ""


class Lap(NamedTuple):
    seconds: float
    processor_seconds: float


class Stopwatch:
    def __enter__(self) -> "Stopwatch":
        self._start = time.perf_counter(), time.process_time()
        return self

    def __exit__(self, *error: object) -> None:
        self.lap = Lap(time.perf_counter() - self._start[0], time.process_time() - self._start[1])


def repeated(interface: str, name: str, run: Callable[[], Lap]) -> Timing:
    """Time a case by the median of its runs after the first. Slow cases have fewer, or none."""
    announce(name)
    first = run()
    laps = [first if first.seconds > SECONDS_TOO_LONG_TO_REPEAT else run()]
    while len(laps) < REPEATS and sum(lap.seconds for lap in laps) < SECONDS_OF_REPEATS:
        laps.append(run())
    return Timing(interface, name, *map(median, zip(*laps, strict=True)), first.seconds)


def attempt(measure: Callable[..., Timing], *case: object) -> Timing:
    """A failure is told at the end, so that it doesn't cost the other cases' timings."""
    try:
        return measure(*case)
    except Refusal as refusal:
        return Timing("", "", 0, 0, failure=str(refusal))


def announce(name: str) -> None:
    print(time.strftime("%H:%M:%S"), name, file=sys.stderr, flush=True)


def is_wanted(name: str, only: str, *, neural: bool = False) -> bool:
    return bool(re.search(only, name)) and (has_neural() or not neural)


def require_cases(found: Iterable[str], covered: Iterable[str], module: str) -> None:
    if missing := sorted(set(found) - set(covered)):
        listed = "\n  ".join(missing)
        raise Refusal(
            f"These have no case. Add them to benchmarks/everything/{module}:\n  {listed}"
        )
