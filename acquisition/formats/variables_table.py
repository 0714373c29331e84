"""Reading and writing tables of variables: an id in each row, and a column for each variable."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from acquisition.corpus.cleaning import name_key
from acquisition.corpus.variables import Variables, add_values, names_in, unified
from acquisition.formats.column_roles import NAMES, is_meant
from acquisition.formats.columns import Column, ColumnRole, Columns, read_columns
from acquisition.formats.steps_table import sequence_id
from acquisition.formats.variable_columns import (
    VariableCells,
    as_wishes,
    choose_variables,
    may_be_variable,
    require_met,
)
from loomcore.files import workbooks
from loomcore.files.frames import frame_as_table, is_frame
from loomcore.files.objects import objects_as_table, read_json_objects
from loomcore.files.sources import Source, read_source
from loomcore.files.tables import Table, column_name, read_table
from loomcore.files.tidy import TidyTable
from loomcore.messages.refusal import Place, Refusal, unknown

if TYPE_CHECKING:
    from pandas import DataFrame

SEQUENCE_IDS = NAMES[ColumnRole.SEQUENCE]
TEXT_IDS = (*SEQUENCE_IDS, "story", "story_id")
# A person's id comes before an answer's, since the variables may be from another survey.
OTHER_IDS = ("prolific_pid", "participant_id", "workerid", *NAMES[ColumnRole.RESPONSE], "id")


class VariableRow(NamedTuple):
    place: Place
    scenario: str
    id: str
    values: dict[str, str]


class VariableRows(NamedTuple):
    id_column: Column
    rows: Iterator[VariableRow]


def read_variables(
    source: "str | PathLike[str] | DataFrame",
    columns: Sequence[str] = (),
    *,
    scenario: str | None = None,
) -> Variables:
    """Read these columns by sequence id, or all that name nobody.

    Where the table has rows of several scenarios, `scenario` picks one.
    """
    known = [*SEQUENCE_IDS, *as_wishes(columns)]
    if is_frame(source):
        table = frame_as_table(source)
    elif isinstance(source, str | PathLike):
        table = table_in(read_source(Path(source)), known)
    else:
        raise Refusal(f"The variables are a {type(source).__name__}. Give a path or a DataFrame.")
    rows = list(variable_rows(table, columns, SEQUENCE_IDS).rows)
    if scenario and len(named := {row.scenario for row in rows}) > 1:
        own = {name for name in named if name_key(name) in ("", name_key(scenario))}
        rows = [row for row in rows if row.scenario in own]
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        add_values(found[row.id], row.values, f'Sequence "{row.id}"', row.place)
    return unified(found)


def table_in(source: Source, titles: Iterable[str]) -> Table:
    """The file's table. In a workbook it is the sheet with the most of these titles."""
    known = set(map(column_name, titles))
    if source.suffix in workbooks.SUFFIXES:
        sheets = workbooks.read_workbook(source, known)
        return max(sheets, key=lambda sheet: len(known.intersection(sheet.columns)))
    if source.suffix in (".json", ".jsonl", ".ndjson"):
        return objects_as_table(source.name, ((n, x) for n, _, x in read_json_objects(source)))
    return read_table(source, known)


def variable_rows(
    table: Table, wanted: Sequence[str], id_names: Sequence[str], id_title: str = ""
) -> VariableRows:
    """The rows that have values. Their ids are under `id_title`, or the first of `id_names`."""
    if not any(table.cells(range(len(table.titles)))):
        raise table.header_place.refusal(
            "No row follows the header. Check that it was saved whole."
        )
    table, columns = read_columns(table)
    ids = _id_column(table, columns, id_names, id_title)
    ids.role = ColumnRole.SEQUENCE
    scenarios = next(_called(columns, NAMES[ColumnRole.SCENARIO]), None)
    free = (x for x in columns if x.title and x is not scenarios and may_be_variable(x))
    wanted = wanted or [f"#{column.index + 1}" for column in free]
    require_met(wanted, choose_variables(columns, wanted, table.header_place), columns)
    reader = VariableCells(columns, table.header_place)

    def rows() -> Iterator[VariableRow]:
        indexes = [scenarios.index if scenarios else -1, ids.index, *reader.indexes]
        for place, (scenario, key, *cells) in table.cells(indexes):
            if values := reader.values(cells, place):
                is_text = not id_title and set(id_names) <= set(TEXT_IDS)
                name = sequence_id(key, place) if is_text else key.removesuffix(".0")
                yield VariableRow(place, scenario, name, values)

    return VariableRows(ids, rows())


def variables_table(variables: Variables, ids: Iterable[str]) -> TidyTable:
    """A row for each of these sequences, as `read_variables` takes them."""
    names = names_in(variables)
    rows = [[key, *map(variables.get(key, {}).get, names)] for key in ids]
    return TidyTable(["sequence", *names], rows)


def _called(columns: Columns, names: Sequence[str]) -> Iterator[Column]:
    return (column for name in names for column in columns if name in column.names)


def _id_column(table: Table, columns: Columns, names: Sequence[str], title: str) -> Column:
    if title:
        if found := next((column for column in columns if is_meant(title, column)), None):
            return found
        raise unknown("column", title, filter(None, table.titles))
    if found := next(_called(columns, names), None):
        return found
    raise table.header_place.refusal(
        f'The column "sequence" is missing. The header has: {table.listed_titles}. Give that title '
        "to the column of ids.",
        option="--id COLUMN",
    )
