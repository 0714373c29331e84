"""Reading and writing tables with a step in each row or column, or a list in one cell."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import TextIO

from acquisition.corpus import cleaning, lists
from acquisition.corpus.contents import SequenceDraft
from acquisition.corpus.identity import hidden_source_id
from acquisition.corpus.records import Origin, SequenceRecord, StepRecord
from acquisition.corpus.variables import REVOKED, add_values
from acquisition.formats.column_roles import in_order_of_preference
from acquisition.formats.columns import ColumnRole, Columns
from acquisition.formats.list_cells import listed_steps
from acquisition.formats.origins import Origins
from acquisition.formats.runs import Runs
from acquisition.formats.step_columns import in_step_order
from acquisition.formats.survey_platforms import RowSieve
from acquisition.formats.variable_columns import VariableCells
from loomcore.files.tables import Table, write_table
from loomcore.messages.refusal import Place

COLUMNS = ("scenario", "sequence", "position", "text")
KEEP_MARKS = "keep_list_marks"
"""A column that says "yes" where list marks, or a step such as "NA", are what was written."""
FOOTER = re.compile(r"(?:total|count|source|notes?) ?[:\d]|n ?= ?\d", re.IGNORECASE)
SINGLE_ROLES = (
    ColumnRole.SCENARIO,
    ColumnRole.SEQUENCE,
    ColumnRole.POSITION,
    ColumnRole.EVENT,
    ColumnRole.LIST,
)
# Taken as an id, one of these would split a step off its sequence without a word.
NO_ID = re.compile(r"NaN|nan|n/a|N/A|#N/A|#[A-Z/0]+[!?]")


def write_steps(
    file: TextIO,
    sequences: Iterable[SequenceRecord],
    *,
    with_events: bool,
    with_marks: bool = False,
) -> None:
    """Write a step in each row. `with_marks` adds the column that keeps an import from tidying."""

    def rows(sequence: SequenceRecord) -> Iterator[list[object]]:
        marks = ["yes" if lists.needs_keeping(sequence.steps) else ""] if with_marks else []
        for step in sequence.steps:
            event = [step.event] * with_events
            yield [sequence.scenario, sequence.id, step.position, step.text, *event, *marks]

    header = [*COLUMNS, *["event"] * with_events, *[KEEP_MARKS] * with_marks]
    write_table(file, header, chain.from_iterable(map(rows, sequences)))


class StepsReader:
    """Reads one table. Its layout follows from the roles of its columns."""

    def __init__(
        self, table: Table, columns: Columns, sieve: RowSieve, default_scenario: str | None
    ) -> None:
        self._table, self._sieve, self._default_scenario = table, sieve, default_scenario
        self._has = {role: columns.with_role(role) for role in ColumnRole}
        self._drafts: dict[str, dict[str, SequenceDraft]] = defaultdict(dict)
        self._key_of = cache(cleaning.name_key)
        self._is_step_a_row = columns.is_step_a_row
        self._latest_scenario = default_scenario or ""
        self._writers: dict[tuple[str, str], str] = {}
        listed = (cell for column in self._has[ColumnRole.LIST] for cell in column.values)
        self._holds_json = any(map(lists.is_json, listed))
        self._step_count = 0
        self._variables = VariableCells(columns, table.header_place)
        self._left_out: set[tuple[str, str]] = set()
        self._runs = Runs()
        self._origins = Origins(columns)

    def read(self) -> list[SequenceRecord]:
        self._check_roles()
        single = [next((x.index for x in self._has[role]), -1) for role in SINGLE_ROLES]
        single.append(self._table.index(KEEP_MARKS))
        ids = [column.index for column in in_order_of_preference(self._has[ColumnRole.RESPONSE])]
        texts = [column.index for column in in_step_order(self._has[ColumnRole.TEXT])]
        sieved = self._sieve.indexes
        add_row = self._add_step if self._is_step_a_row else self._add_sequence
        after_ids = len(single) + len(ids)
        after_texts = after_ids + len(texts)
        kept = self._variables.indexes
        after_kept = after_texts + len(kept)
        after_sieved = after_kept + len(sieved)
        indexes = single + ids + texts + kept + sieved + self._origins.indexes
        for place, cells in self._table.cells(indexes):
            own, people = cells[: len(single)], cells[len(single) : after_ids]
            if sieved and not self._sieve.passes(cells[after_kept:after_sieved], place):
                key = own[1].removesuffix(".0") or "".join(people[:1])
                self._left_out.add((self._key_of(own[0]), key))
            elif not (draft := add_row(place, own, people, cells[after_ids:after_texts])):
                self._sieve.count("Left out {} with no step", place)
            else:
                self._origins.add(draft.scenario, draft.id, place, cells[after_sieved:])
                if kept:
                    self._add_variables(draft, cells[after_texts:after_kept], place)
        drafts = list(self._whole_drafts())
        self._sieve.check(any_left=bool(drafts))
        self._runs.check()
        self._check_drafts(drafts)
        return [_finished(one, self._origins.of(one.scenario, one.id)) for one in drafts]

    def _add_variables(self, draft: SequenceDraft, cells: list[str], place: Place) -> None:
        values = self._variables.values(cells, place)
        draft.has_revoked |= REVOKED in cells
        add_values(draft.variables, values, f'Sequence "{draft.id}"', place)

    def _whole_drafts(self) -> Iterator[SequenceDraft]:
        """The sequences to keep. A step's row that is left out takes its whole sequence along."""
        for scenario, drafts in self._drafts.items():
            for key, draft in drafts.items():
                is_whole = self._left_out.isdisjoint([(scenario, key), ("", key)])
                if is_whole or not self._is_step_a_row:
                    yield draft

    def _check_drafts(self, drafts: list[SequenceDraft]) -> None:
        place = self._table.header_place
        is_explicit = self._has[ColumnRole.SEQUENCE] and self._has[ColumnRole.POSITION]
        are_single = 2 * sum(len(draft.steps) == 1 for draft in drafts) > len(drafts) > 1
        if are_single and not is_explicit and len(self._has[ColumnRole.TEXT]) < 2:
            raise place.refusal(
                "Most lists hold one step only. Give each step its own line or number, or put | "
                "between them. Commas and full stops don't part steps, as steps hold them too."
            )
        answers = defaultdict(set)
        for draft in drafts if not self._has[ColumnRole.SCENARIO] else ():
            if draft.source_id:
                answers[draft.source_id].add(tuple(draft.steps.values()))
        if answers and 2 * sum(len(one) > 1 for one in answers.values()) >= len(answers):
            column = in_order_of_preference(self._has[ColumnRole.RESPONSE])[0]
            column.is_in_doubt = True
            raise place.refusal(
                f"The ids in {column} have several answers each, which may tell of different "
                "activities. Say which column is the scenario, or not to import the ids.",
                option=f'--column TITLE=scenario or "#{column.index + 1}=ignore"',
            )

    def _check_roles(self) -> None:
        has, place = self._has, self._table.header_place
        if repeated := [role for role in SINGLE_ROLES if len(has[role]) > 1]:
            raise place.refusal(
                f'Several columns have the role "{repeated[0]}": '
                f"{', '.join(map(str, has[repeated[0]]))}. Give it to one, and ignore the others.",
                option='--column "#NUMBER=ignore"',
            )
        if has[ColumnRole.TEXT] and has[ColumnRole.LIST]:
            raise place.refusal("Steps stand in text columns or in one list column. Choose one.")
        numbered = [x.heading for x in has[ColumnRole.TEXT] if any(map(str.isdigit, x.heading))]
        if len(set(numbered)) < len(numbered):
            raise place.refusal(
                "Step columns repeat their numbers, as those of two activities would. Import one "
                "run of them at a time.",
                option='--column "#2-5=text"',
            )
        dividers = has[ColumnRole.SEQUENCE] + has[ColumnRole.RESPONSE] + has[ColumnRole.POSITION]
        if self._is_step_a_row and not dividers:
            raise place.refusal(
                f'The column "sequence" is missing. The header has: {self._table.listed_titles}. '
                "Add it or say which it is, or else choose the other columns that hold a step.",
                option="--column TITLE=sequence",
            )
        if not has[ColumnRole.SCENARIO] and not self._default_scenario:
            message = 'The column "scenario" is missing. Add it, or name the scenario.'
            raise place.refusal(message, option="--scenario NAME")

    def _add_step(
        self, place: Place, own: list[str], people: list[str], texts: list[str]
    ) -> SequenceDraft | None:
        scenario, sequence, position, event, _, keep_marks = own
        is_verbatim = keep_marks.casefold() == "yes"
        text = cleaning.clean_step(texts[0], place)
        if not text or (lists.is_no_step(text) and not is_verbatim):
            return None
        has_positions = self._has[ColumnRole.POSITION]
        number = cleaning.parse_position(position, place) if has_positions else None
        draft = self._draft(place, scenario, sequence, people, number)
        draft.is_verbatim |= is_verbatim
        if number is None:
            number = draft.last_position + 1
            self._runs.add(draft, place)
        event = "" if event in ("", "NA", "nan") else cleaning.clean_name(event, "event", place)
        draft.add(StepRecord(number, text, event), place)
        return draft

    def _add_sequence(
        self, place: Place, own: list[str], people: list[str], texts: list[str]
    ) -> SequenceDraft | None:
        scenario, sequence, _, _, listed, _ = own
        filled = filter(None, lists.bare_steps(filter(None, texts)))
        found = listed_steps(listed, place) if listed else list(enumerate(filled, start=1))
        if listed and len(found) > 2 and self._is_scenario(found[0][1], scenario):
            found = [(position - 1, text) for position, text in found[1:]]
            self._sieve.count("Left out an opening or closing line in {}", place)
        elif listed and not lists.is_json(listed) and lists.is_framed(listed):
            self._sieve.count("Left out an opening or closing line in {}", place)
        steps = [StepRecord(position, cleaning.clean_step(text, place)) for position, text in found]
        steps = [step for step in steps if step.text]
        if all(step.text.isdecimal() for step in steps):  # Also a row of totals.
            return None
        # A lone text may be a footer, or a key press among an experiment's JSON answers.
        if len(steps) == 1 and (self._holds_json or FOOTER.match(steps[0].text)):
            return None
        self._step_count += len(steps)
        cleaning.check_step_count(self._step_count, place)
        if listed and len(steps) == 1:
            self._sieve.count("Read the whole answer as one step in {}", place)
        draft = self._draft(place, scenario, sequence, people, None)
        if draft.steps:
            raise place.refusal(f'Two rows have the sequence id "{draft.id}". Give each its own.')
        for step in steps:
            draft.add(step, place)
        return draft

    def _is_scenario(self, text: str, cell: str) -> bool:
        return cleaning.name_key(text) == self._key_of(cell or self._latest_scenario)

    def _draft(
        self, place: Place, scenario: str, sequence: str, people: list[str], position: int | None
    ) -> SequenceDraft:
        scenario = self._scenario(scenario, place)
        drafts = self._drafts[self._key_of(scenario)]
        response = people[0] if people else ""
        if self._has[ColumnRole.SEQUENCE]:
            key = sequence_id(sequence, place)
            if response and self._writers.setdefault((scenario, key), response) != response:
                raise place.refusal(
                    f'Two people have the sequence id "{key}". Give each their own, or say that '
                    "the column holds positions or is not to be imported.",
                    option="--column TITLE=position or TITLE=ignore",
                )
        elif not self._is_step_a_row:
            key = str(len(drafts) + 1)
        elif people:
            key = cleaning.clean_name(response, "id", place)
        else:
            key = _number_by_position(drafts, position or 0, place)
        if key not in drafts:
            ids = str(len(drafts) + 1), response and hidden_source_id(response)
            draft = drafts[key] = SequenceDraft(scenario, *((key, key) if sequence else ids))
            draft.writer_ids = tuple(x for x in people if x and not lists.is_no_step(x))
        return drafts[key]

    def _scenario(self, cell: str, place: Place) -> str:
        """The row's scenario. Below another scenario's name, an empty cell is ambiguous."""
        self._latest_scenario, default = cell or self._latest_scenario, self._default_scenario or ""
        if not cell and self._key_of(self._latest_scenario) == self._key_of(default):
            cell = default
        return cleaning.clean_name(cell, "scenario", place)


def sequence_id(cell: str, place: Place) -> str:
    # pandas writes numbers as "3.0", and East Asian keyboards in full width.
    if (number := cell.removesuffix(".0")).isdecimal():
        cell = unicodedata.normalize("NFKC", number)
    if NO_ID.fullmatch(cell):
        raise place.refusal(f'The sequence id "{cell}" is a missing value. Fill it in.')
    return cleaning.clean_name(cell, "sequence id", place)


def _finished(draft: SequenceDraft, origin: Origin) -> SequenceRecord:
    record = draft.finish()
    steps = record.steps if draft.is_verbatim else lists.without_numbering(record.steps)
    return replace(record, steps=steps, origins=(origin,))


def _number_by_position(drafts: dict[str, SequenceDraft], position: int, place: Place) -> str:
    """The id of a row's sequence in a table with no ids, where each starts its positions anew."""
    latest = drafts.get(str(len(drafts)))
    if latest and position > latest.last_position:
        return latest.id
    if latest and (position > 1 or position == latest.last_position):
        raise place.refusal(
            f"Position {position} follows {latest.last_position}, and no column says whose step "
            'it is. Add a "sequence" column, or say which holds the person\'s id.',
            option="--column TITLE=response",
        )
    return str(len(drafts) + 1)
