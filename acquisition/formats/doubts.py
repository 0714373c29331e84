"""Checking the columns with no role that could change what a table says."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from acquisition.corpus.cleaning import name_key
from acquisition.corpus.lists import is_no_step
from acquisition.formats.columns import STEP_ROLES, Column, ColumnRole, Columns, shortened
from acquisition.formats.consent import AsksConsent, gives_consent
from acquisition.formats.step_cells import is_activity, is_written, most, overlap, things_in
from acquisition.formats.step_titles import names_scenario, words_of
from loomcore.files.tables import Table
from loomcore.messages.refusal import Refusal

TASK = "(?:input_)?(?:task|topic)"
LIKE_A_SCENARIO = (
    r"(?:[^?]*_)?(?:scenario|activity|task|topic|prompt|cue|stimulus|round|script|goal)"
    r"(?:_?(?:name|title|text|id|no|number|code))?|(?:which|what)_(?:activity|scenario|task).*"
    r"|tätigkeit|aktivität|szenario|aufgabe|thema|activité|scénario|tâche|actividad|tarea"
)
LIKE_A_CONDITION = "title|condition|cond|bedingung|variant|version|group|gruppe|arm|treatment"
LEAST_OVERLAP = 0.1
LIKE_A_POSITION = (
    r"(?:step_|serial_|item_|seq_)?(?:index|idx|id|i|n|no|nr|num|number|#|pos|position|rank)|line"
)
LIKE_A_TIME = "time|timestamp|created(?:_at)?"
COUNT = re.compile(r"(?:\w*\D)?(\d{1,9})(?:\.0)?")
ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d.*")


class Doubts:
    """Gives each doubtful column its role, or asks the user for it.

    It looks at every row that has steps, since a file may be sorted by the column in doubt.
    """

    def __init__(self, table: Table, columns: Columns, scenario: str | None) -> None:
        self._table, self._columns, self._scenario = table, columns, scenario
        self._is_step_a_row = columns.is_step_a_row

    def settle(self, consent: dict[int, AsksConsent]) -> None:
        self._check_consent(consent)
        if not self._columns.with_role(ColumnRole.SCENARIO):
            self._check_scenarios()
        if self._is_step_a_row and not self._columns.with_role(ColumnRole.POSITION):
            self._check_positions()

    def _rows(self, columns: list[Column]) -> Iterator[list[str]]:
        steps = self._columns.with_role(*STEP_ROLES)
        for _, cells in self._table.cells([x.index for x in columns + steps]) if columns else ():
            if any(len(text) > 1 and not is_no_step(text) for text in cells[len(columns) :]):
                yield cells[: len(columns)]

    def _values(self, columns: list[Column]) -> Iterator[tuple[Column, list[str]]]:
        seen: list[dict[str, None]] = [{} for _ in columns]
        for cells in self._rows(columns):
            for values, cell in zip(seen, cells, strict=True):
                values[cell] = None
        for column, values in zip(columns, seen, strict=True):
            yield column, list(values)

    def _refusal(self, column: Column, finding: str, role: ColumnRole, otherwise: str) -> Refusal:
        column.is_in_doubt = True
        number = f"#{column.index + 1}"
        return self._table.header_place.refusal(
            f'The column {column} {finding}. Give it the role "{role}", or say not to import it if '
            f"{otherwise}.",
            option=f'--column "{number}={role}" or --column "{number}=ignore"',
        )

    def _check_consent(self, asks: dict[int, AsksConsent]) -> None:
        free = self._columns.free()
        if unclear := [x for x in free if asks.get(x.index) == AsksConsent.UNCLEARLY]:
            finding = "is about consent, but it is unclear which of its answers give it"
            otherwise = "only people who consented are in the file"
            raise self._refusal(unclear[0], finding, ColumnRole.CONSENT, otherwise)
        perhaps = [x for x in free if asks.get(x.index) == AsksConsent.PERHAPS]
        for column, values in self._values(perhaps):
            if not all(map(gives_consent, values)):
                finding = "may ask for consent to take part, and not everyone said yes"
                otherwise = "it asks for something else"
                raise self._refusal(column, finding, ColumnRole.CONSENT, otherwise)

    def _check_scenarios(self) -> None:
        suspects = [
            x for x in self._columns.free() if not x.variable and self._may_name_scenarios(x)
        ]
        for column, cells in self._values(suspects):
            values = [cell for cell in cells if cell and not is_no_step(cell)]
            if len(values) < 2 or self._are_one_activity(column, values):
                continue
            is_named = name_key(self._scenario or "") in map(name_key, values)
            if is_named or (column.is_called(TASK) and most(map(is_written, values))):
                column.role = ColumnRole.SCENARIO
                return
            listed = ", ".join(f'"{shortened(value)}"' for value in values[:4])
            finding = f"varies like a scenario: {listed}"
            otherwise = "all rows tell of one activity"
            raise self._refusal(column, finding, ColumnRole.SCENARIO, otherwise)

    def _are_one_activity(self, column: Column, values: list[str]) -> bool:
        """Whether the rows name the same things, whatever code or vague title the column has."""
        are_words = (len(x) > 2 and is_written(x) for x in values)
        is_plain = column.is_called(LIKE_A_SCENARIO) and most(are_words)
        if is_plain or any(names_scenario(value, self._scenario) for value in values):
            return False
        things: dict[str, Counter[str]] = defaultdict(Counter)
        steps = (one.cells for one in self._columns.with_role(*STEP_ROLES))
        for value, *texts in zip(column.cells, *steps, strict=True):
            things[value].update(things_in(" ".join(texts)))
        everything = sum(things.values(), Counter[str]())
        shares = (overlap(things[value], everything - things[value]) for value in values)
        return all(share >= LEAST_OVERLAP for share in shares)

    def _may_name_scenarios(self, column: Column) -> bool:
        are_words = most(map(is_written, column.values))
        if column.is_called(LIKE_A_SCENARIO):
            return are_words or not column.is_called(".+_(?:task|activity)")  # "time_on_task"
        if column.is_called(LIKE_A_CONDITION):
            return True
        if column.is_called("block" if self._is_step_a_row and not are_words else "input_.+"):
            return are_words or self._is_step_a_row
        values = {words_of(value) for value in column.values}
        scenario = set(words_of(self._scenario or "").split())
        if any(len(value) > 2 and set(value.split()) <= scenario for value in values):
            return True
        naming = {value for value in values if names_scenario(value, self._scenario)}
        are_choices = 2 * len(values) <= len(column.values)
        if all(map(is_activity, values)) and values:
            return are_choices or bool(naming) or all("ing " in value for value in values)
        return are_choices and 0 < len(naming) < len(values) and any(map(is_activity, values))

    def _check_positions(self) -> None:
        ids = self._columns.with_role(ColumnRole.SCENARIO, ColumnRole.SEQUENCE, ColumnRole.RESPONSE)
        suspects = [
            x
            for x in self._columns.free()
            if most(map(COUNT.fullmatch, x.values)) or x.is_called(LIKE_A_TIME)
        ]
        runs: list[dict[tuple[str, ...], list[str]]] = [defaultdict(list) for _ in suspects]
        for cells in self._rows(suspects and suspects + ids):
            for by_person, cell in zip(runs, cells, strict=False):
                by_person[tuple(cells[len(suspects) :])].append(cell)
        for column, by_person in zip(suspects, runs, strict=True):
            counts = [list(map(_count, run)) for run in by_person.values() if len(run) > 1]
            is_count = most(len(set(x)) > 1 and min(x) in (0, 1) and _is_dense(x) for x in counts)
            is_whole = is_count and all(len(set(run)) == len(run) for run in counts)
            if is_whole and column.is_called(LIKE_A_POSITION):
                column.role = ColumnRole.POSITION
                return
            starts_again = is_count and any(_starts_again(run) for run in counts)
            is_unsorted = is_whole and any(run != sorted(run) for run in counts)
            if starts_again or is_unsorted or any(map(_goes_back_in_time, by_person.values())):
                finding = "may give the steps' order, and the rows stand in another"
                raise self._refusal(column, finding, ColumnRole.POSITION, "the rows are in order")


def _count(cell: str) -> int:
    found = COUNT.fullmatch(cell)
    return int(found[1]) if found else -1


def _is_dense(run: list[int]) -> bool:
    return max(run) <= 2 * len(run)


def _starts_again(run: list[int]) -> bool:
    """Whether the numbers count up and restart, as in 1, 2, 3, 1, 2. A rating jumps about."""
    goes_on = [after == before + 1 for before, after in pairwise(run)]
    return not all(goes_on) and all(
        on or x == run[0] for on, x in zip(goes_on, run[1:], strict=True)
    )


def _goes_back_in_time(run: list[str]) -> bool:
    return all(map(ISO_TIME.fullmatch, run)) and run != sorted(run)
