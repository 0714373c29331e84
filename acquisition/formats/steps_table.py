"""Tables of steps: a step in each row, a step in each column, or a list in one cell."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any, TextIO

from acquisition.corpus.cleaning import clean_name, clean_step, parse_position
from acquisition.corpus.drafts import SequenceDraft
from acquisition.corpus.identity import hidden_source_id
from acquisition.corpus.lists import (
    is_marked_list,
    split_list,
    without_list_mark,
    without_numbering,
)
from acquisition.corpus.names import name_key
from acquisition.corpus.records import SequenceRecord, StepRecord
from acquisition.formats.column_roles import Column, Role
from acquisition.formats.step_columns import step_order
from loomcore.files.objects import parse_json
from loomcore.files.tables import Table, write_table
from loomcore.refusal import Place
from loomcore.wording import counted

COLUMNS = ("scenario", "sequence", "position", "text")
KEEP_MARKS = "keep_list_marks"
"""A column that says "yes" where list numbers and bullets are part of what was written."""
FOOTER = re.compile(r"(?:total|count|source|notes?) ?[:\d]|n ?= ?\d", re.IGNORECASE)
SINGLE_ROLES = (Role.SCENARIO, Role.SEQUENCE, Role.RESPONSE, Role.POSITION, Role.EVENT, Role.LIST)
# What R, pandas, Qualtrics and people put in the step columns that they have no use for.
NO_STEP = {"na", "n/a", "#n/a", "nan", "null", "-", "-99"}
# Taken as an id, one of these would split a step off its sequence without a word.
NO_ID = re.compile(r"NaN|nan|n/a|N/A|#N/A|#[A-Z/0]+[!?]")
JSON_LIST = re.compile(r"""\[\s*["{\]]""")
PYTHON_LIST = re.compile(r"""\[(?=(?:"[^"]*", )*')(?:(?:'(?:[^'\\]|\\.)*'|"[^"]*")(?:, ?|\]$))+""")


def write_steps(
    file: TextIO,
    sequences: Iterable[SequenceRecord],
    *,
    with_events: bool,
    with_marks: bool = False,
) -> None:
    """`with_marks` adds the column that keeps an import from dropping list marks."""

    def rows(sequence: SequenceRecord) -> Iterator[list[object]]:
        marks = ["yes" if is_marked_list(sequence.steps) else ""] if with_marks else []
        for step in sequence.steps:
            event = [step.event] * with_events
            yield [sequence.scenario, sequence.id, step.position, step.text, *event, *marks]

    header = [*COLUMNS, *["event"] * with_events, *[KEEP_MARKS] * with_marks]
    write_table(file, header, chain.from_iterable(map(rows, sequences)))


class StepsReader:
    """Reads one table. Its layout follows from the roles of its columns."""

    def __init__(self, table: Table, columns: list[Column], default_scenario: str | None) -> None:
        self._table, self._default_scenario = table, default_scenario
        self._indexes: dict[Role, list[int]] = defaultdict(list)
        for index, column in enumerate(columns):
            self._indexes[column.role].append(index)
        self._drafts: dict[str, dict[str, SequenceDraft]] = defaultdict(dict)
        self._key_of = cache(name_key)
        self._is_step_a_row = len(self._indexes[Role.TEXT]) == 1
        self._latest_scenario = default_scenario or ""
        self._writers: dict[tuple[str, str], str] = {}
        self.notes: list[str] = []

    def read(self) -> list[SequenceRecord]:
        self._check_roles()
        single = [next(iter(self._indexes[role]), -1) for role in SINGLE_ROLES]
        single.append(self._table.index(KEEP_MARKS))
        texts = step_order(self._table, self._indexes[Role.TEXT])
        add_row = self._add_step if self._is_step_a_row else self._add_sequence
        empty = sum(
            not add_row(place, *cells) for place, cells in self._table.cells(single + texts)
        )
        if not self._drafts:
            raise self._table.header_place.refusal("No step follows the header. Add some rows.")
        if empty:
            self.notes.append(f"Left out {counted(empty, 'row')} with no step.")
        if self._is_step_a_row and not self._indexes[Role.POSITION]:
            self.notes.append('There is no "position" column, so steps keep the order of the rows.')
        drafts = [draft for group in self._drafts.values() for draft in group.values()]
        if self._indexes[Role.LIST]:
            self._check_lists(drafts)
        return list(map(_finished, drafts))

    def _check_lists(self, drafts: list[SequenceDraft]) -> None:
        if len(drafts) > 1 and 2 * sum(len(draft.steps) == 1 for draft in drafts) > len(drafts):
            raise self._table.header_place.refusal(
                "Most lists hold one step only. Give each step its own line or number, or put | "
                "between them. Commas and full stops don't part steps, as steps hold them too."
            )

    def _check_roles(self) -> None:
        has, place = self._indexes, self._table.header_place
        header = f"The header has: {self._table.listed_titles}."
        if repeated := [role for role in SINGLE_ROLES if len(has[role]) > 1]:
            raise place.refusal(f'Several columns have the role "{repeated[0]}". Give it to one.')
        if has[Role.TEXT] and has[Role.LIST]:
            raise place.refusal("Steps stand in text columns or in one list column. Choose one.")
        if not has[Role.TEXT] and not has[Role.LIST]:
            raise place.refusal(
                f'The column "text" is missing, and no other clearly holds the steps. {header} '
                "Rename the column, or say which it is (--column TITLE=text or TITLE=list)."
            )
        if self._is_step_a_row and not (
            has[Role.SEQUENCE] + has[Role.RESPONSE] + has[Role.POSITION]
        ):
            raise place.refusal(
                f'The column "sequence" is missing. {header} Add it, so that each step has its '
                "sequence's id, or say which it is (--column TITLE=sequence)."
            )
        if not has[Role.SCENARIO] and not self._default_scenario:
            message = 'The column "scenario" is missing. Add it, or name the scenario (--scenario).'
            raise place.refusal(message)

    def _add_step(self, place: Place, *cells: str) -> bool:
        scenario, sequence, response, position, event, _, keep_marks, text = cells
        if not (text := clean_step(text, place)):
            return False
        number = parse_position(position, place) if self._indexes[Role.POSITION] else None
        draft = self._draft(place, scenario, sequence, response, number)
        number = draft.last_position + 1 if number is None else number
        draft.add(StepRecord(number, text, event and clean_name(event, "event", place)), place)
        draft.keeps_marks |= keep_marks.casefold() == "yes"
        return True

    def _add_sequence(self, place: Place, *cells: str) -> bool:
        scenario, sequence, response, _, _, listed, _, *texts = cells
        filled = (without_list_mark(text) for text in texts if text.lower() not in NO_STEP)
        found = _list_steps(listed, place) if listed else _numbered(filled)
        steps = [StepRecord(position, clean_step(text, place)) for position, text in found]
        steps = [step for step in steps if step.text]
        if not steps or (len(steps) == 1 and FOOTER.match(steps[0].text)):
            return False
        draft = self._draft(place, scenario, sequence, response, None)
        if draft.steps:
            raise place.refusal(f'Two rows have the sequence id "{draft.id}". Give each its own.')
        for step in steps:
            draft.add(step, place)
        return True

    def _draft(
        self, place: Place, scenario: str, sequence: str, response: str, position: int | None
    ) -> SequenceDraft:
        scenario = self._scenario(scenario, place)
        drafts = self._drafts[self._key_of(scenario)]
        next_number = str(len(drafts) + 1)
        source_id = hidden_source_id(response) if response else ""
        if self._indexes[Role.SEQUENCE]:
            if sequence.endswith(".0") and sequence[:-2].isdigit():  # As pandas writes numbers.
                sequence = sequence[:-2]
            if NO_ID.fullmatch(sequence):
                raise place.refusal(f'The sequence id "{sequence}" is a missing value. Fill it in.')
            key = given_id = source_id = clean_name(sequence, "sequence id", place)
            if response and self._writers.setdefault((scenario, key), response) != response:
                raise place.refusal(
                    f'Two people have the sequence id "{key}". Give each their own, or say what '
                    "that column holds (--column TITLE=position or TITLE=ignore)."
                )
        elif not self._is_step_a_row:
            key = given_id = next_number
        elif self._indexes[Role.RESPONSE]:
            key, given_id = clean_name(response, "id", place), next_number
        else:
            key = given_id = _number_by_position(drafts, position or 0, place)
        if key not in drafts:
            drafts[key] = SequenceDraft(scenario, given_id, source_id)
        return drafts[key]

    def _scenario(self, cell: str, place: Place) -> str:
        """Below another scenario's name, an empty cell may mean that one or the default."""
        self._latest_scenario, default = cell or self._latest_scenario, self._default_scenario or ""
        if not cell and self._key_of(self._latest_scenario) == self._key_of(default):
            cell = default
        return clean_name(cell, "scenario", place)


def _finished(draft: SequenceDraft) -> SequenceRecord:
    record = draft.finish()
    return record if draft.keeps_marks else replace(record, steps=without_numbering(record.steps))


def _number_by_position(drafts: dict[str, SequenceDraft], position: int, place: Place) -> str:
    """Without ids, a new sequence starts wherever the positions start again."""
    latest = drafts.get(str(len(drafts)))
    if latest and position > latest.last_position:
        return latest.id
    if latest and (position > 1 or position == latest.last_position):
        raise place.refusal(
            f"Position {position} follows {latest.last_position}, and no column says whose step "
            'it is. Add a "sequence" column, or say which it is (--column TITLE=response).'
        )
    return str(len(drafts) + 1)


def _numbered(texts: Iterable[str]) -> Iterator[tuple[int, str]]:
    return enumerate(filter(None, texts), start=1)


def _list_steps(cell: str, place: Place) -> Iterable[tuple[int, str]]:
    if (items := _list_in_code(cell, place)) is None:
        return _numbered(split_list(cell))
    if all(isinstance(item, str) for item in items):
        return _numbered(item.strip() for item in items)
    if not all(isinstance(item, dict) and isinstance(item.get("text"), str) for item in items):
        raise place.refusal('Give each step as a string, or as an object with a "text".')
    positions = (str(item.get("position", number)) for number, item in enumerate(items, start=1))
    return [(parse_position(p, place), x["text"]) for p, x in zip(positions, items, strict=True)]


def _list_in_code(cell: str, place: Place) -> list[Any] | None:
    """JSON, or a list as pandas saves it."""
    if PYTHON_LIST.fullmatch(cell):
        with suppress(SyntaxError, ValueError):
            return list(ast.literal_eval(cell))
    return parse_json(cell, place) if JSON_LIST.match(cell) else None
