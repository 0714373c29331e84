"""Results go to standard output, and progress to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

from acquisition.corpus.cleaning import printable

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
    """A table that is never cut to fit, for ids that other commands take."""
    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    say("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """A function that shows the share done and the stage: as a bar, or in a log as lines."""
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


def _progress_lines() -> Callable[[float, str], None]:
    """Quick work prints none."""
    shown_at = monotonic()

    def show(share: float, stage: str) -> None:
        nonlocal shown_at
        if monotonic() - shown_at >= SECONDS_BETWEEN_LINES:
            shown_at = monotonic()
            note(f"{share:.0%} {stage}")

    return show
