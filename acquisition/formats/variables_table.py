"""Reading and writing tables of variables: an id in each row, and a column for each variable."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from acquisition.corpus.cleaning import name_key
from acquisition.corpus.variables import MISSING, REVOKED, Variables, add_values, names_in, unified
from acquisition.formats.column_roles import NAMES, is_meant
from acquisition.formats.columns import Column, ColumnRole, read_columns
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
from loomcore.files.text import check_encoding_name
from loomcore.files.tidy import TidyTable
from loomcore.messages.refusal import Place, Refusal, unknown

if TYPE_CHECKING:
    from pandas import DataFrame

    TableSource: TypeAlias = Source | str | PathLike[str] | DataFrame

SEQUENCE_IDS = NAMES[ColumnRole.SEQUENCE]
STORY_IDS = ("story", "story_id")
# A person's id comes before an answer's, since the variables may be from another survey.
OTHER_IDS = ("prolific_pid", "participant_id", "workerid", *NAMES[ColumnRole.RESPONSE], "id")


class VariableRow(NamedTuple):
    place: Place
    scenario: str
    id: str
    values: dict[str, str]
    has_revoked: bool = False


class VariableTable:
    """A table of ids and values. `choose_ids` comes before `rows`."""

    def __init__(self, table: Table) -> None:
        self.place = table.header_place
        if not any(table.cells(range(len(table.titles)))):
            raise self.place.refusal("No row follows the header. Check that it was saved whole.")
        self._table, self.columns = read_columns(table)

    def choose_ids(self, names: Sequence[str], title: str = "") -> Column:
        """Take the ids from the column with this title, or else with the first of these names."""
        titled = (column for column in self.columns if is_meant(title, column))
        if found := next(titled if title else self._called(names), None):
            found.role = ColumnRole.SEQUENCE
            return found
        if title:
            raise unknown("column", title, filter(None, self._table.titles))
        raise self.place.refusal(
            f'The column "sequence" is missing. The header has: {self._table.listed_titles}. Give '
            "that title to the column of ids.",
            option="--id COLUMN" if "id" in names else "",
        )

    def rows(self, wanted: Sequence[str]) -> Iterator[VariableRow]:
        """The rows with values in the wanted columns, which by default are all that name nobody."""
        return (row for row in self.all_rows(wanted) if row.values)

    def all_rows(self, wanted: Sequence[str]) -> Iterator[VariableRow]:
        """Also the rows that have only an id."""
        (ids,) = self.columns.with_role(ColumnRole.SEQUENCE)
        scenarios = next(self._called(NAMES[ColumnRole.SCENARIO]), None)
        free = (x for x in self.columns if x.title and x is not scenarios and may_be_variable(x))
        wanted = wanted or [f"#{column.index + 1}" for column in free]
        require_met(wanted, choose_variables(self.columns, wanted), self._table.titles)
        reader = VariableCells(self.columns, self.place)
        are_sequences = not set(ids.names).isdisjoint(SEQUENCE_IDS)
        indexes = [scenarios.index if scenarios else -1, ids.index, *reader.indexes]
        for place, (scenario, key, *cells) in self._table.cells(indexes):
            if (values := reader.values(cells, place)) or not MISSING.fullmatch(key):
                name = sequence_id(key, place) if are_sequences else key.removesuffix(".0")
                yield VariableRow(place, scenario, name, values, REVOKED in cells)

    def _called(self, names: Sequence[str]) -> Iterator[Column]:
        return (column for name in names for column in self.columns if name in column.names)


def read_variables(
    source: "TableSource",
    columns: Sequence[str] = (),
    *,
    scenario: str | None = None,
) -> Variables:
    """Read these columns by sequence id, or all that name nobody.

    Where the table has rows of several scenarios, `scenario` picks one.
    """
    table = table_in(source, [*SEQUENCE_IDS, *as_wishes(columns)])
    (reader := VariableTable(table)).choose_ids(SEQUENCE_IDS)
    rows = list(reader.rows(columns))
    if scenario and len(named := {row.scenario for row in rows}) > 1:
        own = {name for name in named if name_key(name) in ("", name_key(scenario))}
        rows = [row for row in rows if row.scenario in own]
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        add_values(found[row.id], row.values, f'Sequence "{row.id}"', row.place)
    return unified(found)


def table_in(source: "TableSource", titles: Iterable[str], encoding: str | None = None) -> Table:
    """The file's table. In a workbook it is the sheet with the most of these titles."""
    if is_frame(source):
        return frame_as_table(source)
    if isinstance(source, str | PathLike):
        source = read_source(Path(source))
    if not isinstance(source, Source):
        raise Refusal(f"The variables are a {type(source).__name__}. Give a path or a DataFrame.")
    if encoding:
        check_encoding_name(encoding)
        source = replace(source, encoding=encoding)
    known = set(map(column_name, filter(None, titles)))
    if source.suffix in workbooks.SUFFIXES:
        sheets = workbooks.read_workbook(source, known)
        return max(sheets, key=lambda sheet: len(known.intersection(sheet.columns)))
    if source.suffix in (".json", ".jsonl", ".ndjson"):
        return objects_as_table(source.name, ((n, x) for n, _, x in read_json_objects(source)))
    return read_table(source, known)


def variables_table(
    variables: Variables, ids: Iterable[str], writers: Mapping[str, str] | None = None
) -> TidyTable:
    """A row for each of these sequences, as `read_variables` takes them.

    If somebody wrote several, the column `person` tells which.
    """
    if writers and len(set(writers.values())) < len(writers):
        variables = {
            key: {**variables.get(key, {}), "person": writers.get(key, "")}
            for key in {*variables, *writers}
        }
    names = names_in(variables)
    rows = [[key, *map(variables.get(key, {}).get, names)] for key in ids]
    return TidyTable(["sequence", *names], rows)
