"""Leaving out a survey's unfinished rows and those without consent, and finding its form."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

from acquisition.formats.columns import STEP_ROLES, Column, ColumnRole, Columns, shortened
from acquisition.formats.consent import gives_consent
from loomcore.files.objects import objects_as_table, parse_json
from loomcore.files.tables import Table
from loomcore.messages.refusal import Place
from loomcore.messages.wording import counted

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
MAX_VALUES_LISTED = 12


class RowFilter(NamedTuple):
    column: Column
    reasons: dict[str, str]
    """The reason for leaving a row out, by its cell in lower case."""
    otherwise: str = ""


def _row_filters(columns: Columns) -> list[RowFilter]:
    """The columns with no role that mark unfinished rows, previews and spam."""
    free = columns.free()
    found = [RowFilter(x, y) for x in free for name, y in REASONS.items() if x.is_called(name)]
    if any(x.is_called("response_?id") for x in columns):
        found += [RowFilter(x, QUALTRICS_CODES) for x in free if x.is_called("status")]
    if any(x.is_called("hitid") for x in columns):
        found += [RowFilter(x, {"": ""}, "rejected") for x in free if x.is_called("reject")]
    # REDCap ends each form with its status. Only the one with the steps counts.
    end = max((x.index for x in columns.with_role(*STEP_ROLES)), default=0)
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


class RowSieve:
    """Decides which rows count, and keeps notes on those that were left out or tidied."""

    def __init__(self, header: Place, columns: Columns, yes: Collection[str]) -> None:
        self._header, self._filters = header, _row_filters(columns)
        for one in self._filters:
            one.column.is_filter = True
        self._consents = columns.with_role(ColumnRole.CONSENT)
        self._gives_consent = cache(partial(gives_consent, yes=yes))
        self._answers: list[dict[str, None]] = [{} for _ in self._consents]
        self._counts: Counter[str] = Counter()
        self._first: dict[str, Place] = {}
        self.indexes = [x.column.index for x in self._filters] + [x.index for x in self._consents]
        """The columns whose cells `passes` takes."""

    def passes(self, cells: list[str], place: Place) -> bool:
        for (column, reasons, otherwise), cell in zip(self._filters, cells, strict=False):
            if reason := reasons.get(cell.casefold(), otherwise):
                self.count(f"Left out {{}} as {reason}, by the column {column}", place)
                return False
        declined = []
        answers = cells[len(self._filters) :]
        for column, seen, cell in zip(self._consents, self._answers, answers, strict=True):
            seen[cell] = None
            declined += [] if self._gives_consent(cell) else [column]
        if declined:
            self.count(f"Left out {{}} with no consent, by the column {declined[0]}", place)
        return not declined

    def count(self, remark: str, place: Place) -> None:
        """Count a row under a remark, which has "{}" where the number of its rows goes."""
        self._counts[remark] += 1
        self._first.setdefault(remark, place)

    @property
    def notes(self) -> list[str]:
        return [
            f"{remark.replace('{}', counted(self._counts[remark], 'row'), 1)} "
            f"({'first at ' * (self._counts[remark] > 1)}{place.unit} {place.line})."
            for remark, place in self._first.items()
        ]

    @property
    def consent_answers(self) -> list[str]:
        answers = dict.fromkeys(answer for seen in self._answers for answer in seen if answer)
        return list(answers)[:MAX_VALUES_LISTED]

    def check(self, *, any_left: bool) -> None:
        """After the last row, refuse if a consent answer was unclear or no row is left."""
        for column, seen in zip(self._consents, self._answers, strict=True):
            if any(self._gives_consent(answer) is None for answer in seen):
                unclear_first = sorted(
                    filter(None, seen), key=lambda x: self._gives_consent(x) is not None
                )
                listed = ", ".join(f'"{shortened(x)}"' for x in unclear_first[:MAX_VALUES_LISTED])
                raise self._header.refusal(
                    f"The column {column} asks for consent, and not all of its answers are a clear "
                    f"yes or no: {listed}. Say which answer gives consent, or not to import the "
                    "column if it asks for something else.",
                    option=f'--consent-value ANSWER or --column "#{column.index + 1}=ignore"',
                )
        if not any_left:
            raise self._header.refusal(" ".join(["No row is left to import.", *self.notes]))


def _fields(cell: str, place: Place) -> dict[str, Any]:
    match parse_json(cell or "{}", place):
        case dict(fields) | [dict(fields)]:
            return fields
    raise place.refusal("Answer.taskAnswers holds no form. Download the results again.")
