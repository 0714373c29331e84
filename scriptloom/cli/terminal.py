"""What commands print. Results go to standard output, and progress to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING, Any

from acquisition.corpus.cleaning import printable

if TYPE_CHECKING:
    from alignment.script.structure import Event, Script
    from loomcore.models import Job

SECONDS_BETWEEN_LINES = 30


def say(line: object = "") -> None:
    print(printable(str(line)), flush=True)


def note(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr, flush=True)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*header, box=None, title=title, title_justify="left", title_style="bold")
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    Console(markup=False, emoji=False, highlight=False).print(table)


def show_columns(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table that is never cut to fit, for ids that other commands take."""
    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    say("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """Yield a function that shows the share done and the stage: as a bar, or in a log as lines."""
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, stage: bar.update(task, completed=share, description=stage)


def show_script(script: "Script", title: str) -> None:
    numbers = {event.id: number for number, event in enumerate(script.events, start=1)}
    total = script.sequence_count
    tracks = {id: script.tracks[index].label for id, index in script.track_of.items()}
    scenes = {scene.events[0]: scene.label for scene in script.scenes if scene.events}
    columns: dict[str, Callable[[Event], object]] = {
        "": lambda event: numbers[event.id],
        "Scene": lambda event: scenes.get(event.id, ""),
        "Event": lambda event: event.label + (" (optional)" if event.optional else ""),
        "Track": lambda event: tracks.get(event.id, ""),
        "Sequences": lambda event: f"{event.support} of {total}",
        "After": lambda x: ", ".join(
            str(numbers[e.before]) for e in script.edges if e.after == x.id
        ),
    }
    header = [name for name in columns if {"Scene": scenes, "Track": tracks}.get(name, True)]
    show_table(header, ([columns[name](x) for name in header] for x in script.events), title=title)
    for loop in script.loops:
        say(
            f"After {numbers[loop.last]}, {loop.count} of {total} go back to {numbers[loop.first]}."
        )


def wait_and_tell(jobs: "Mapping[Any, Job]", *, stand_in: bool) -> int:
    """Print each job's outcome after its subject, and return how many didn't succeed."""
    from loomcore.jobs.outcomes import wait_for

    failed = 0
    with progress_bar() as report:
        ended = wait_for(list(jobs.values()), report, stand_in=stand_in)
        for subject, job in zip(jobs, ended, strict=True):
            failed += job.state != job.State.DONE
            tell = say if job.state == job.State.DONE else note
            tell(f"{subject}: {job.message or job.state}")
    return failed


def _progress_lines() -> Callable[[float, str], None]:
    """Return a function that prints a line every half minute, so quick work prints none."""
    shown_at = monotonic()

    def show(share: float, stage: str) -> None:
        nonlocal shown_at
        if monotonic() - shown_at >= SECONDS_BETWEEN_LINES:
            shown_at = monotonic()
            note(f"{share:.0%} {stage}")

    return show
