"""The timings of each size, as a summary and as full tables."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from benchmarks.everything.timings import API, COMMAND, PAGE, PYTHON, Timing
from benchmarks.markdown import Cell, section
from prediction.predictors.extra import has_neural

Timings = Mapping[str, Sequence[Timing]]
INTERFACES = (PAGE, API, COMMAND, PYTHON)
METHOD = (
    "Wall times on SQLite. Commands are whole processes, run once. The others run in a warm "
    "process, as the median of up to three runs after the first. Requests come from Django's test "
    "client and are rolled back, so network, browser and commit are left out. A study's pages "
    "are the exception: each runs once, against a stand-in for Prolific in the same process."
)
WITHOUT_NEURAL = " The cases that need the neural extra are left out, as it isn't installed."
# Below this, a ratio is mostly noise.
SECONDS_WORTH_COMPARING = 0.1


def summary(timings: Timings) -> str:
    header = ["Interface", "Size", "Cases", "Median", "Slowest", "Most growth from the size before"]
    rows = [row for interface in INTERFACES for row in _summed_up(interface, timings)]
    return section("Everything", METHOD + ("" if has_neural() else WITHOUT_NEURAL), header, rows)


def full_tables(timings: Timings) -> Iterator[str]:
    for interface in INTERFACES:
        by_size = [_by_name(interface, own) for own in timings.values()]
        names = dict.fromkeys(name for found in by_size for name in found)
        rows = [[f"`{name}`", *(_details(found.get(name)) for found in by_size)] for name in names]
        yield section(f"{interface}s", "Wall time, and then the rest.", ["Case", *timings], rows)


def _summed_up(interface: str, timings: Timings) -> Iterator[list[Cell]]:
    before: dict[str, Timing] = {}
    for size, own in timings.items():
        if found := _by_name(interface, own):
            slowest = max(found.values(), key=lambda one: one.seconds)
            middle = _time(median(one.seconds for one in found.values()))
            worst = f"{_time(slowest.seconds)}, `{slowest.name}`"
            yield [f"{interface}s", size, len(found), middle, worst, _most_growth(before, found)]
        before = found


def _most_growth(before: dict[str, Timing], now: dict[str, Timing]) -> str:
    ratios = [
        (one.seconds / before[name].seconds, name)
        for name, one in now.items()
        if name in before and one.seconds > SECONDS_WORTH_COMPARING
    ]
    return "{:.1f} times, `{}`".format(*max(ratios)) if ratios else ""


def _by_name(interface: str, timings: Sequence[Timing]) -> dict[str, Timing]:
    return {one.name: one for one in timings if one.interface == interface}


def _details(one: Timing | None) -> str:
    if one is None:
        return ""
    parts = [
        f"**{_time(one.seconds)}**",
        f"CPU {_time(one.processor_seconds)}",
        one.first_seconds and f"first {_time(one.first_seconds)}",
        one.queries is not None and f"{one.queries:,} queries, {one.kilobytes:,.0f} kB",
        one.megabytes and f"{one.megabytes:,.0f} MB",
    ]
    return ", ".join(filter(None, parts))


def _time(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms"
