"""Reading from a table of variables which sequences one person wrote."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from acquisition.corpus.cleaning import name_key
from acquisition.corpus.variables import MISSING, variable_key
from acquisition.formats.column_roles import NAMES
from acquisition.formats.columns import Column, ColumnRole, read_columns
from acquisition.formats.steps_table import sequence_id
from acquisition.formats.variables_table import SEQUENCE_IDS, table_in

if TYPE_CHECKING:
    from pandas import DataFrame

PERSON_COLUMNS = ("person", "contributor", "prolific_pid", "prolific_id", "worker_id", "workerid")
PERSON_IDS = (*PERSON_COLUMNS, *NAMES[ColumnRole.RESPONSE], "writer", "id")
"""The others may count anew in each group, or be no ids at all, as a school's "subject" is."""


def read_writers(
    source: "Path | DataFrame", scenario: str, variables: Collection[str] = ()
) -> dict[str, str]:
    """A person's key by sequence id. `variables` are the columns that are known to hold no ids."""
    table, columns = read_columns(table_in(source, SEQUENCE_IDS))

    def called(names: Iterable[str]) -> list[Column]:
        return [column for name in names for column in columns if name in column.names]

    def values_in(column: Column) -> dict[str, str]:
        scenarios = [one.index for one in called(NAMES[ColumnRole.SCENARIO])]
        rows = list(table.cells([[*scenarios, -1][0], called(SEQUENCE_IDS)[0].index, column.index]))
        has_several = len({cells[0] for _, cells in rows}) > 1
        return {
            sequence_id(key, place): cell
            for place, (name, key, cell) in rows
            if key and not MISSING.fullmatch(cell)
            if not has_several or name_key(name) in ("", name_key(scenario))
        }

    for column in called(PERSON_COLUMNS):
        return values_in(column)
    for column in called(set(PERSON_IDS).difference(map(variable_key, variables))):
        if len(set((ids := values_in(column)).values())) < len(ids):
            raise table.header_place.refusal(
                f"Several sequences have the same {column}. If they are one person's, call the "
                'column "person". If not, give it another title.'
            )
    return {}
