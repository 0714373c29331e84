"""How survey tools mark the rows that are no finished answers, and where they put a form."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from acquisition.formats.columns import Column, ColumnRole, Columns
from loomcore.files.objects import objects_as_table, parse_json
from loomcore.files.tables import Table
from loomcore.messages.refusal import Place

COLUMNS = ("hitid", "assignmentstatus", "startdate", "enddate", "status", "finished", "timestamp")
TASK_ANSWERS = "answer_taskanswers"

UNFINISHED = dict.fromkeys(["false", "falsch", "faux", "no", "n", "0", "0.0"], "unfinished")
UNFINISHED |= {"incomplete": "unfinished", "partial": "unfinished"}
STATUSES = {
    **dict.fromkeys(["survey preview", "survey test", "offline survey preview"], "preview"),
    **dict.fromkeys(["spam", "survey preview spam"], "spam"),
    **dict.fromkeys(["timed-out", "timed out", "incomplete", "partial"], "unfinished"),
    **{status: status for status in ("rejected", "returned")},
}
# Qualtrics writes labels or their codes, as the person exporting chose.
QUALTRICS_CODES = {"1": "preview", "2": "preview", "17": "preview", "8": "spam", "9": "spam"}
REASONS = {
    "(?:assignment_?)?status": STATUSES,
    "distribution_?channel": {"preview": "preview", "test": "preview"},
    "finished|completed?": UNFINISHED,
    "submitdate|date_submitted|datum_abgeschickt|date_de_soumission|fecha_de_envío": {
        "": "unfinished",
        "n": "unfinished",
    },
}
REDCAP_FORM_STATUS = r".+_complete|complete\?"
REDCAP_WORDS = {"2", "Complete", "Incomplete"}


class RowFilter(NamedTuple):
    column: Column
    reasons: dict[str, str]
    """The reason for leaving a row out, by its cell in lower case."""
    otherwise: str = ""


def row_filters(columns: Columns) -> list[RowFilter]:
    """The columns with no role that mark unfinished rows, previews and spam."""
    free = columns.free()
    found = [RowFilter(x, y) for x in free for name, y in REASONS.items() if x.is_called(name)]
    if any(x.is_called("response_?id") for x in columns):
        found += [RowFilter(x, QUALTRICS_CODES) for x in free if x.is_called("status")]
    if any(x.is_called("hitid") for x in columns):
        found += [RowFilter(x, {"": ""}, "rejected") for x in free if x.is_called("reject")]
    # REDCap ends each form with its status. Only the one with the steps counts.
    end = max((x.index for x in columns.with_role(ColumnRole.TEXT, ColumnRole.LIST)), default=0)
    is_redcap = any(x.is_called("record_id|redcap_.+") for x in columns)
    forms = [x for x in free if x.index > end and x.is_called(REDCAP_FORM_STATUS)]
    forms = [x for x in forms if is_redcap or REDCAP_WORDS.intersection(x.values)]
    return found + [RowFilter(x, UNFINISHED) for x in forms[:1]]


def with_task_answers(table: Table) -> Table:
    """Make columns of a form's fields, which Mechanical Turk may hold as JSON in one cell."""
    if (index := table.index(TASK_ANSWERS)) < 0:
        return table

    def objects() -> Iterator[tuple[int, dict[str, Any]]]:
        for place, cells in table.cells(range(len(table.titles))):
            row = dict(zip(table.titles, cells, strict=True))
            form = row.pop(table.titles[index])
            yield place.line or 0, row | {f"Answer.{k}": v for k, v in _fields(form, place).items()}

    return objects_as_table(table.file, objects()) if any(table.cells([index])) else table


def _fields(cell: str, place: Place) -> dict[str, Any]:
    match parse_json(cell or "{}", place):
        case dict(fields) | [dict(fields)]:
            return fields
    raise place.refusal("Answer.taskAnswers holds no form. Download the results again.")
