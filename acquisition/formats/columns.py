"""The columns of a table of answers, under a header of one row or of several."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import islice, zip_longest

from acquisition.corpus.lists import is_json, is_no_step, split_list
from acquisition.formats.step_cells import is_action, most
from acquisition.formats.step_titles import asks_for_steps, step_number
from loomcore.files.tables import MAX_ROWS_ABOVE_HEADER, Row, Table, column_name

SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 500_000
IMPORT_ID = '"ImportId"'
"""Qualtrics writes this in each cell of its header's last row."""
KIND_OF_FIELD = ("Open-Ended Response", "Response")
"""What SurveyMonkey writes below a question that has one field."""
DATA_TYPES = ("string", "numeric", "character", "integer")
CODE_AND_TEXT = re.compile(r"([A-Za-z]\S*)\. (.+)", re.DOTALL)
"""A title in which LimeSurvey has put both a question's code and its text."""
FIGURE = re.compile(r"[\d\s./:,+-]+(?:[AP]M)?")
FIGURE_OR_ID = re.compile(rf"{FIGURE.pattern}|[^\s\d]*\d\S*")


class ColumnRole(StrEnum):
    IGNORE = "ignore"
    SCENARIO = "scenario"
    SEQUENCE = "sequence"
    RESPONSE = "response"
    POSITION = "position"
    TEXT = "text"
    LIST = "list"
    EVENT = "event"
    CONSENT = "consent"


STEP_ROLES = (ColumnRole.TEXT, ColumnRole.LIST)
ROLE_TITLES = {
    ColumnRole.IGNORE: "Not imported",
    ColumnRole.SCENARIO: "Scenario",
    ColumnRole.SEQUENCE: "Sequence id",
    ColumnRole.RESPONSE: "A person's id (never shown)",
    ColumnRole.POSITION: "Position",
    ColumnRole.TEXT: "One step",
    ColumnRole.LIST: "A list of steps",
    ColumnRole.EVENT: "Gold event",
    ColumnRole.CONSENT: "Consent to take part",
}


@dataclass
class Column:
    index: int
    title: str
    question: str
    """The question that a second header row gives for the column."""
    cells: list[str]
    """The column's cells in the first rows."""
    role: ColumnRole = ColumnRole.IGNORE
    is_chosen: bool = False
    """Whether the user gave the column its role."""
    is_in_doubt: bool = False
    """Whether the import waits for the user to give the column a role."""
    is_filter: bool = False
    """Whether the column tells which rows are no finished answers."""
    variable: str = ""
    """The name under which its values are kept, if the user asked for them."""

    def __str__(self) -> str:
        return f'"{shortened(self.heading)}"' if self.heading else f"#{self.index + 1}"

    @cached_property
    def heading(self) -> str:
        if _letters(self.title) == _letters(self.question) != "":
            return self.question
        return ": ".join(filter(None, [self.title, self.question]))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column_name(text) for text in (self.title, self.question) if text)

    @cached_property
    def values(self) -> list[str]:
        return list(filter(None, self.cells))

    def is_called(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, name) for name in self.names)


class Columns(list[Column]):
    def with_role(self, *roles: ColumnRole) -> list[Column]:
        return [column for column in self if column.role in roles]

    def free(self) -> list[Column]:
        """The columns to which neither the user nor a guess has given a role."""
        return [column for column in self.with_role(ColumnRole.IGNORE) if not column.is_chosen]

    @property
    def is_step_a_row(self) -> bool:
        return len(self.with_role(ColumnRole.TEXT)) == 1


def shortened(text: str, length: int = 60) -> str:
    """Shorten a text in its middle, since questions that are alike differ at their ends."""
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 21]}…{text[-20:]}"


def span_of(columns: list[Column]) -> str:
    """Name a run of columns by its ends, and by the numbers that choose it."""
    first, last = columns[0], columns[-1]
    numbers = f"#{first.index + 1}-{last.index + 1}"
    if last.index - first.index >= len(columns):
        numbers = ", ".join(f"#{column.index + 1}" for column in columns)
    return f"{first} to {last} ({numbers})" if columns[1:] else str(first)


def read_columns(table: Table) -> tuple[Table, Columns]:
    """The table from its first answer on, and its columns."""
    table, questions = _with_whole_header(table)
    rows, size = [], 0
    for _, cells in islice(table.cells(range(len(table.titles))), SAMPLE_ROWS):
        rows.append(cells)
        if (size := size + sum(map(len, cells))) > SAMPLE_CHARACTERS:
            break
    if not rows:
        raise table.header_place.refusal("No step follows the header. Check that it has answers.")
    headings = list(zip_longest(table.titles, questions[: len(table.titles)], fillvalue=""))
    coded = [CODE_AND_TEXT.fullmatch(title) for title in table.titles]
    if not questions and most(coded):
        headings = [(x[1], x[2]) if x else one for x, one in zip(coded, headings, strict=True)]
    return table, Columns(
        Column(i, title, "" if asked in KIND_OF_FIELD else asked, [row[i] for row in rows])
        for i, (title, asked) in enumerate(headings)
    )


def _with_whole_header(table: Table) -> tuple[Table, list[str]]:
    if not table.header_line:  # JSON has keys instead.
        return table, []
    filled_rows = (row for row in table.read_rows() if any(row[1]))
    early = list(islice(filled_rows, MAX_ROWS_ABOVE_HEADER + 10))
    at = next(n for n, (line, _) in enumerate(early) if line == table.header_line)
    above = [row for row in early[:at] if sum(map(bool, row[1])) > 1][-1:]
    rows = [row for row in above if _belongs_above(row[1], early[at][1])] + early[at:]
    header = rows[: _count_header_rows(rows, table.header_line)]
    (_, titles), (_, questions) = header[0], header[1] if len(header) > 1 else (0, [])
    filled: list[str] = []
    for title, question in zip_longest(titles, questions, fillvalue=""):
        # A question with several fields stands above the first of them only.
        filled.append(title or (filled[-1] if filled and question else ""))
    # Files joined end to end repeat their header.
    repeats, read_rows = [cells for _, cells in header], table.read_rows
    return replace(
        table,
        header_line=header[-1][0],
        titles=tuple(filled),
        read_rows=lambda: (row for row in read_rows() if row[1] not in repeats),
    ), ["" if IMPORT_ID in question else question for question in questions]


def _belongs_above(upper: list[str], lower: list[str]) -> bool:
    """Whether a row is a header's first, and no title of the whole table."""
    pairs = list(zip_longest(upper, lower))
    fills_a_gap = any(above and not below for above, below in pairs)
    names_fields = any(cell in KIND_OF_FIELD for cell in lower)
    return fills_a_gap or names_fields or sum(map(bool, upper)) == sum(map(bool, lower))


def _count_header_rows(rows: list[Row], known_line: int) -> int:
    (_, titles), *below = rows
    count = sum(line <= known_line for line, _ in rows)
    for number, (_, cells) in enumerate(below[:2], start=2):
        if any(IMPORT_ID in cell for cell in cells):
            return max(count, number)
    is_second = below and _holds_questions(titles, below[0][1], [cells for _, cells in below[1:]])
    return max(count, 1 + bool(is_second))


def _holds_questions(titles: list[str], row: list[str], answers: list[list[str]]) -> bool:
    """Whether the row below the titles is a second header, and no answer."""
    numbers = {cell: step_number(cell) for cell in row if not FIGURE.fullmatch(cell)}
    counts = {(x.before, x.after, x.number) for x in numbers.values() if x}
    labels, others = 0, []
    for index, (cell, title) in enumerate(zip_longest(row, titles, fillvalue="")):
        below = [cells[index] for cells in answers if any(cells[index : index + 1])]
        is_above_figures = bool(below) and all(map(FIGURE_OR_ID.fullmatch, below))
        if is_above_figures and all(titles) and FIGURE.fullmatch(cell):
            return False
        number, titled = numbers.get(cell), step_number(title)
        number = number if number and (number.names_a_step or not is_action(cell)) else None
        if cell and titled and titled.names_a_step and not (number or _is_question(cell, title)):
            return False
        if cell and (
            (not title and index < len(titles))
            or _is_question(cell, title)
            or (number and titled and number.number == titled.number and not is_action(cell))
            or (number and {(number.before, number.after, n) for n in (1, 2)} <= counts)
            or (is_above_figures and _is_wording(cell))
        ):
            labels += 1
        elif cell:
            others.append(cell)
    has_an_answer = any(FIGURE_OR_ID.fullmatch(x) or is_action(x) or "\n" in x for x in others)
    enough = len(others) if has_an_answer else min(len(others), 1)
    return labels > enough or KIND_OF_FIELD[0] in row


def _is_question(cell: str, title: str) -> bool:
    if is_json(cell) or "\n" in cell or len(split_list(cell)) > 2:
        return False
    is_title_again = _letters(cell) == _letters(title) != ""
    return (
        is_title_again
        or cell in (*KIND_OF_FIELD, *DATA_TYPES)
        or cell.endswith("?")
        or asks_for_steps(cell)
    )


def _is_wording(cell: str) -> bool:
    return not any(map(str.isdigit, cell)) and not is_no_step(cell)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))
