"""Reading tables as people save them, with any separator, title or empty rows, and writing CSV."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from statistics import median
from typing import NamedTuple, TextIO

from loomcore.files.sources import Source
from loomcore.files.text import MAX_LINES, encoding_of, open_text
from loomcore.messages.refusal import Place, Refusal

SEPARATORS = ",;\t|"
MAX_ROWS_ABOVE_HEADER = 30
MAX_COLUMNS = 2_000
MAX_ROW_LENGTH = 2_000_000
MAX_CELLS_READ = 20_000_000
# A spreadsheet runs a cell that starts like this, unless an apostrophe stands in front. One that
# expects another separator ignores the quotation marks, and starts a cell at ";" or a new line.
CELL_START = r"(?:\A|(?<=[;\t\r\n]))"
FORMULA = r"""(?=['" ]*[=+\-@\uff1d\uff0b\uff0d\uff20])"""
BEFORE_FORMULA = re.compile(CELL_START + FORMULA)
GUARD = re.compile(f"{CELL_START}'{FORMULA}")

Row = tuple[int, list[str]]
"""A line number, and the cells without the spaces around them."""

Rows = Callable[[], Iterator[Row]]


@dataclass(frozen=True)
class Table:
    """A table whose header has been found. Its rows are read on demand."""

    file: str
    header_line: int
    titles: tuple[str, ...]
    read_rows: Rows
    """This yields all rows, also the header and those above it."""
    unit: str = "line"

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(map(column_name, self.titles))

    @property
    def header_place(self) -> Place:
        return Place(self.file, max(self.header_line, 1), self.unit)

    @property
    def listed_titles(self) -> str:
        return ", ".join(title[:60] for title in self.titles[:60] if title)

    def require(self, *names: str) -> None:
        if missing := [name for name in names if name not in self.columns]:
            raise self.header_place.refusal(
                f'The column "{missing[0]}" is missing. The header has: {self.listed_titles}. '
                "Add or rename the column."
            )

    def index(self, name: str) -> int:
        """The index of the named column, or -1 if it isn't there."""
        if self.columns.count(name) > 1:
            raise self.header_place.refusal(f'Two columns are called "{name}". Rename one.')
        return self.columns.index(name) if name in self.columns else -1

    def rows(self, *names: str) -> Iterator[tuple[Place, list[str]]]:
        """The named cells of each row that has any. A column that isn't there gives ""."""
        return self.cells([self.index(name) for name in names])

    def cells(self, indexes: Sequence[int]) -> Iterator[tuple[Place, list[str]]]:
        width = max(index for index, title in enumerate(self.titles) if title) + 1
        header, max_rows = list(self.titles), min(MAX_LINES, MAX_CELLS_READ // len(indexes))
        for number, (line, cells) in enumerate(self.read_rows()):
            # Files joined end to end repeat their header.
            if line <= self.header_line or not any(cells) or cells == header:
                continue
            place = Place(self.file, line, self.unit)
            if number > max_rows:
                raise place.refusal(f"The table is over the limit of {max_rows:,} rows. Split it.")
            if any(cells[width:]):
                raise place.refusal(
                    "The row has more cells than the header. Give each column a title, and put "
                    "quotation marks around any text that holds the separator."
                )
            yield place, [_unguard(cells[i]) if 0 <= i < len(cells) else "" for i in indexes]


class Header(NamedTuple):
    """A row that may be a file's header, and the table that it would head."""

    table: Table
    known: int
    """The number of known columns that it names."""
    width: float
    """The number of its titles, as far as the rows below it have as many cells."""


def column_name(title: str) -> str:
    """The title in lower case, with underscores for spaces, dots and hyphens."""
    return re.sub(r"[\s._-]+", "_", title.strip().casefold())


def read_table(source: Source, known_columns: Collection[str]) -> Table:
    """Read a text table with the separator and the header row that name the most known columns.

    Steps hold separators too, which misleads a sniffer. Of 749 test and sample tables,
    `csv.Sniffer` took a wrong separator for 2 and found none for 123, and CleverCSV split 2 tables
    of lists at the "|" or ";" in their cells. Neither finds a header below a title.
    """
    read = partial(_read_rows, source, encoding_of(source))
    headers = []
    for separator in SEPARATORS:
        rows, preview = partial(read, separator, strict=True), read(separator, strict=False)
        if header := likeliest_header(source.name, rows, _readable(preview), known_columns):
            headers.append(header)
    if not headers:
        all(read(",", strict=True))  # This raises the cause, unless the file is empty.
        raise source.place(1).empty_file()
    # A separator within the answers can make a wider table, but its header then stands lower.
    top = min((one.table.header_line for one in headers if one.width > 1), default=0)
    fitting = [one for one in headers if one.known or one.table.header_line <= top]
    return within_limit(max(fitting or headers, key=_merit).table)


def likeliest_header(
    file: str, rows: Rows, preview: Iterable[Row], known_columns: Collection[str]
) -> Header | None:
    """The first of the early rows that names the most known columns, and of those the widest."""
    filled = ((line, cells[: MAX_COLUMNS + 1]) for line, cells in preview if any(cells))
    if not (early := list(islice(filled, MAX_ROWS_ABOVE_HEADER))):
        return None
    usual_width = median(len(cells) for _, cells in early)
    widest, headers = 1.0, []
    for line, cells in early:
        table = Table(file, line, tuple(cells), rows)
        known = len(set(table.columns).intersection(known_columns))
        width = min(usual_width, sum(map(bool, cells)))
        # Below a row as wide, one known name is an answer such as "order".
        if known != 1 or not 1 < width <= widest:
            headers.append(Header(table, known, width))
        widest = max(widest, width)
    return max(headers, key=_merit)


def within_limit(table: Table) -> Table:
    if len(table.titles) > MAX_COLUMNS:
        message = f"The table is over the limit of {MAX_COLUMNS:,} columns. Remove unused ones."
        raise table.header_place.refusal(message)
    return table


def write_table(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write CSV in which people's text stays text when a spreadsheet opens it."""
    writer = csv.writer(file)
    writer.writerow(header)
    writer.writerows([guard(x) if isinstance(x, str) else x for x in row] for row in rows)


def guard(text: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would run. Reading takes it off again."""
    return BEFORE_FORMULA.sub("'", text)


def _merit(header: Header) -> tuple[int, float]:
    return header.known, header.width


def _read_rows(source: Source, encoding: str, separator: str, *, strict: bool) -> Iterator[Row]:
    text, line, room = open_text(source, encoding), 1, MAX_ROW_LENGTH

    def lines() -> Iterator[str]:
        nonlocal room
        while found := text.readline(room + 1):
            if (room := room - len(found)) < 0:
                raise csv.Error(f"it is over the limit of {MAX_ROW_LENGTH:,} characters")
            yield found

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells] if any(cells) else []
            line, room = reader.line_num + 1, MAX_ROW_LENGTH
    except csv.Error as error:
        message = f"The row can't be read ({error}). Check its quotation marks and separators."
        raise source.place(line).refusal(message) from error


def _readable(rows: Iterator[Row]) -> Iterator[Row]:
    """The rows up to the first unreadable one, which may only mean that the separator is wrong."""
    with suppress(Refusal):
        yield from rows


def _unguard(cell: str) -> str:
    return GUARD.sub("", cell) if "'" in cell else cell
