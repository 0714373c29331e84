"""Choosing the columns of a table that are kept as variables, and reading their cells."""

from collections.abc import Iterable, Sequence

from acquisition.corpus import variables
from acquisition.corpus.cleaning import one_line
from acquisition.formats.column_roles import is_meant
from acquisition.formats.columns import STEP_ROLES, Column, ColumnRole, Columns
from acquisition.formats.step_cells import most
from loomcore.messages.refusal import Place, unknown

NO_VARIABLES = (*STEP_ROLES, ColumnRole.SEQUENCE, ColumnRole.RESPONSE)


def choose_variables(columns: Columns, wanted: Iterable[str]) -> set[str]:
    """Mark the columns that are wanted, as COLUMN or COLUMN=NAME. Return the met wishes."""
    met = set()
    for wish in as_wishes(wanted):
        pattern, name = wish, ""
        if "=" in wish and not any(is_meant(wish, column) for column in columns):
            pattern, _, name = wish.rpartition("=")
        for column in (x for x in columns if is_meant(pattern, x)):
            column.variable = one_line(name or column.title) or str(column)
            met.add(wish)
    return met


def as_wishes(wanted: Iterable[str]) -> list[str]:
    return [wanted] if isinstance(wanted, str) else list(wanted)


def require_met(wanted: Iterable[str], met: set[str], titles: Iterable[str]) -> None:
    if unmet := [wish for wish in as_wishes(wanted) if wish not in met]:
        raise unknown("column", unmet[0], set(filter(None, titles)))


def may_be_variable(column: Column) -> bool:
    names = (column.title, column.question)
    return (
        column.role not in NO_VARIABLES
        and variables.variable_key(column.title) not in variables.RESERVED
        and not any(map(variables.is_identifying_name, names))
        and not most(variables.is_identifying_value(x[:200]) for x in column.values[:20])
    )


class VariableCells:
    """Turns the cells of a table's chosen columns into values."""

    def __init__(self, columns: Columns, header: Place) -> None:
        chosen = [column for column in columns if column.variable]
        variables.check_variable_count(len(chosen), header)
        seen: dict[str, Column] = {}
        for column in chosen:
            if column.role in NO_VARIABLES:
                holds = "steps" if column.role in STEP_ROLES else "ids"
                raise header.refusal(f"The column {column} holds {holds}, so it is no variable.")
            for title in (column.title, column.question):
                variables.check_not_identifying(title, header)
            variables.clean_variable_name(column.variable, header)
            if seen.setdefault(variables.variable_key(column.variable), column) is not column:
                raise header.refusal(
                    f'Two columns would be the variable "{column.variable}". Choose one by its '
                    f'number, or name it, as in "#{column.index + 1}=another name".'
                )
        self.indexes = [column.index for column in chosen]
        self._names = [column.variable for column in chosen]
        self._cleaned: dict[str, str] = {}

    def values(self, cells: Sequence[str], place: Place) -> dict[str, str]:
        found = {}
        for name, cell in zip(self._names, cells, strict=True):
            if cell not in self._cleaned:
                self._cleaned[cell] = variables.clean_value(cell, name, place)
            if value := self._cleaned[cell]:
                found[name] = value
        return found
