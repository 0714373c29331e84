"""Reading the sheets of an Excel file as tables."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Collection
from typing import Any

from loomcore.files.sources import Source, unpack_archive
from loomcore.files.tables import Row, Table, likeliest_header, within_limit
from loomcore.messages.refusal import Refusal

SUFFIXES = (".xlsx", ".xls")
MAX_CELLS = 10_000_000
MAX_TEXT_MB = 200
CELL_WITH_VALUE = re.compile(rb"""<(?:\w+:)?c [^<>]*?\br=["']([A-Za-z]+)(\d{1,12})["'][^<>/]*>""")
CELL_WITHOUT_ADDRESS = re.compile(rb"<(?:\w+:)?c(?=[\s/>])(?![^<>]*\sr=)")
ROW_START = re.compile(rb"""<(?:\w+:)?row\b(?:[^<>]*?\br=["'](\d{1,12}))?""")
SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
USE_OF_SHARED_TEXT = re.compile(rb"""\bt=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,12})""")


def read_workbook(source: Source, known_columns: Collection[str]) -> list[Table]:
    """A table for each sheet that holds anything."""
    from python_calamine import CalamineError, CalamineWorkbook

    if zipfile.is_zipfile(io.BytesIO(source.data)):
        _check_size(source)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        sheets, room = {}, MAX_CELLS
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            if (room := room - _cost(sheet)) < 0:
                raise _too_large(source)
            sheets[f'{source.name}, sheet "{name}"'] = _filled_rows(sheet)
    except CalamineError as error:
        message = f"The workbook can't be opened ({error}). Save it again, with no password."
        raise source.place().refusal(message) from error
    found = [likeliest_header(x, rows.__iter__, rows, known_columns) for x, rows in sheets.items()]
    if not any(found):
        raise source.place(1).empty_file()
    return [within_limit(header.table) for header in found if header]


def _check_size(source: Source) -> None:
    """Refuse a workbook that would take too much memory.

    The reader fills the area up to the last cell, and copies a shared text for each use.
    """
    area, lengths, uses = 0, list[int](), Counter[bytes]()
    for part in unpack_archive(source, (".xml",)):
        if (area := area + _area(part.data)) > MAX_CELLS:
            raise _too_large(source)
        lengths += map(len, SHARED_TEXT.split(part.data, MAX_CELLS)[1:])
        uses.update(use[1] for use in USE_OF_SHARED_TEXT.finditer(part.data))
    size = sum(lengths[int(x)] * count for x, count in uses.items() if int(x) < len(lengths))
    if size > MAX_TEXT_MB * 2**20 or len(lengths) >= MAX_CELLS:
        raise source.place().refusal(f"Its text is over the limit of {MAX_TEXT_MB} MB. Split it.")


def _area(sheet: bytes) -> int:
    width = height = 0
    columns = set()
    for cell in CELL_WITH_VALUE.finditer(sheet):
        columns.add(cell[1])
        height = max(height, int(cell[2]))
    if CELL_WITHOUT_ADDRESS.search(sheet):  # These follow the cell or the row before them.
        _, *parts = ROW_START.split(sheet, MAX_CELLS)
        for number, row in zip(parts[::2], parts[1::2], strict=True):
            height = max(height + 1, int(number or 0))
            width = max(width, sum(1 for _ in CELL_WITHOUT_ADDRESS.finditer(row)))
    return height * (width + max(map(_column_number, columns), default=0))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[:-8:-1]))


def _cost(sheet: Any) -> int:
    """The number of cells up to the sheet's last one, or in its merged ranges if those are more."""
    bottom, right = sheet.end or (0, 0)
    ranges = sheet.merged_cell_ranges or ()
    merged = sum(min(end[0], bottom) - min(start[0], bottom) for start, end in ranges)
    return int(max((bottom + 1) * (right + 1), merged))


def _too_large(source: Source) -> Refusal:
    return source.place().refusal(
        f"Its sheets span over {MAX_CELLS:,} cells. Delete stray cells far from the data, or "
        "save it as CSV."
    )


def _filled_rows(sheet: Any) -> list[Row]:
    """The rows that hold anything. A cell that is merged down several rows counts for each."""
    cells: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in cells[top + 1 : bottom + 1]:
            row[column : column + 1] = cells[top][column : column + 1]
    filled = ((line, row) for line, row in enumerate(cells, start=1) if row.count("") < len(row))
    return [(line, list(map(_as_text, row))) for line, row in filled]


def _as_text(cell: object) -> str:
    is_whole = isinstance(cell, float) and cell.is_integer()
    return f"{cell:.0f}" if is_whole else str(cell).strip()
