"""Giving each column its role. A column with none is never stored."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from acquisition.corpus.cleaning import WHOLE_NUMBER
from acquisition.formats.columns import Column, ColumnRole, Columns, span_of
from acquisition.formats.consent import AsksConsent, asks_for_consent
from acquisition.formats.doubts import TASK, Doubts
from acquisition.formats.step_cells import is_written, most
from acquisition.formats.step_columns import StepColumns, find_candidates
from loomcore.files.tables import Table, column_name
from loomcore.messages.refusal import Refusal, unknown

# Within a role, an earlier name wins.
NAMES = {
    ColumnRole.SCENARIO: (
        *("scenario", "input_scenario", "scenario_name", "activity", "input_activity"),
        "activity_name",
    ),
    ColumnRole.SEQUENCE: ("sequence", "sequence_id", "seq", "seq_id", "esd", "esd_id"),
    ColumnRole.RESPONSE: (
        *("assignmentid", "assignment_id", "responseid", "response_id", "workerid", "worker_id"),
        *("prolific_pid", "participant", "participant_id", "participantid", "respondent"),
        *("respondent_id", "prolific_id", "participant_code", "subject", "subject_id", "record_id"),
        *("person", "person_id", "user_id", "pid"),
    ),
    ColumnRole.POSITION: (
        *("position", "step_number", "step_no", "step_index", "step_idx", "step_num", "step_nr"),
        *("step_order", "step_position", "step_#", "stepnumber", "stepindex", "step_n"),
        *("pos", "slot", "order"),
    ),
    ColumnRole.TEXT: ("text", "step_text", "step"),
    ColumnRole.LIST: ("steps", "answer_steps"),
    ColumnRole.EVENT: ("event",),
}
STEP_ROLES = (ColumnRole.TEXT, ColumnRole.LIST)
COLUMN_NUMBERS = re.compile(r"#(\d{1,4})(?:-(\d{1,4}))?")


class Roles:
    """The roles of one table's columns: those that the user chose, and then the evident ones."""

    def __init__(
        self, table: Table, columns: Columns, chosen: Mapping[str, str], scenario: str | None
    ) -> None:
        self._table, self._columns, self._scenario = table, columns, scenario
        for pattern, role in chosen.items():
            if role not in tuple(ColumnRole):
                raise unknown("column role", role, ColumnRole)
            for column in (x for x in columns if is_meant(pattern, x)):
                column.role, column.is_chosen = ColumnRole(role), True

    def assign(self) -> None:
        """Give each evident column its role, and refuse where one is in doubt."""
        candidates = self.step_candidates()
        if len(candidates) == 1 and candidates[0].is_clear:
            for column in candidates[0].columns:
                column.role = candidates[0].role
        is_step_a_row = len(self._columns.with_role(ColumnRole.TEXT)) == 1
        self._assign_by_names(is_step_a_row)
        first_step = min(
            (column.index for column in self._columns.with_role(*STEP_ROLES)), default=0
        )
        asks = asks_for_consent(self._columns.free(), first_step)
        for column in (
            column for column in self._columns.free() if asks[column.index] == AsksConsent.YES
        ):
            column.role = ColumnRole.CONSENT
        if not self._columns.with_role(*STEP_ROLES):
            raise self._unclear_steps(candidates)
        is_named = any(column.is_chosen for column in self._columns.with_role(ColumnRole.CONSENT))
        Doubts(self._table, self._columns, self._scenario).settle({} if is_named else asks)

    def step_candidates(self) -> list[StepColumns]:
        if self._columns.with_role(*STEP_ROLES):
            return []
        has_positions = bool(
            self._columns.with_role(ColumnRole.POSITION) or self._position_columns()
        )
        names = {name for role in NAMES if role not in STEP_ROLES for name in NAMES[role]}
        free = [
            column
            for column in self._columns.free()
            if names.isdisjoint(column.names) and not column.is_called(TASK)
        ]
        return find_candidates(free, self._scenario, has_positions=has_positions)

    def _named(self, role: ColumnRole) -> list[Column]:
        by_name = defaultdict(list)
        for column in self._columns.free():
            for name in set(column.names):
                by_name[name].append(column)
        found = [by_name[name] for name in NAMES[role] if name in by_name]
        if role == ColumnRole.RESPONSE:
            return [column for same in found for column in same]
        return found[0] if found else []

    def _position_columns(self) -> list[Column]:
        by_cells = [
            column
            for column in self._columns.free()
            if most(map(WHOLE_NUMBER.fullmatch, column.values))
            and (column.is_called("step") or most(x[0] in "Ss" for x in column.values))
        ]
        return self._named(ColumnRole.POSITION) or by_cells

    def _assign_by_names(self, is_step_a_row: bool) -> None:
        found = {
            role: self._named(role)
            for role in (ColumnRole.SCENARIO, ColumnRole.SEQUENCE, ColumnRole.RESPONSE)
        }
        if is_step_a_row:
            found |= {
                ColumnRole.POSITION: self._position_columns(),
                ColumnRole.EVENT: self._named(ColumnRole.EVENT),
            }
        else:
            found[ColumnRole.RESPONSE] += [
                column for column in self._columns.free() if column.is_called("id")
            ]
        for role, columns in found.items():
            for column in (
                columns if role == ColumnRole.RESPONSE or not self._columns.with_role(role) else ()
            ):
                column.role = role

    def _unclear_steps(self, candidates: list[StepColumns]) -> Refusal:
        for column in (column for one in candidates for column in one.columns):
            column.is_in_doubt = True
        written = [x for x in self._columns.free() if most(map(is_written, x.values))]
        written.sort(key=lambda column: -sum(len(value.split()) for value in column.values))
        runs = [one.columns for one in candidates] or [[x] for x in written or self._columns]
        listed = ", ".join(map(span_of, runs[:12]))
        return self._table.header_place.refusal(
            f'The column "text" is missing, and no other clearly holds the steps. They may be in: '
            f"{listed}. Say which columns hold one step each, or which holds a list.",
            option='--column TITLE=text, --column TITLE=list, or by number --column "#2-5=text"',
        )


def in_order_of_preference(ids: list[Column]) -> list[Column]:
    """The id columns, with an answer's id before a person's, who may give several answers."""
    names = NAMES[ColumnRole.RESPONSE]
    ranks = {x.index: min([names.index(n) for n in x.names if n in names], default=99) for x in ids}
    return sorted(ids, key=lambda column: (not column.is_chosen, ranks[column.index]))


def parse_roles(options: Iterable[str] | None) -> dict[str, str]:
    """Turn options of the form TITLE=ROLE into roles by title."""
    roles = {}
    for option in options or ():
        title, equals, role = option.rpartition("=")
        if not equals:
            raise Refusal(f'The column "{option}" is given no role. Write "{option}=text".')
        roles[title] = role.strip().lower()
    return roles


def is_meant(pattern: str, column: Column) -> bool:
    """Whether the pattern names the column: by title or question with `*`, or as "#2" or "#2-5"."""
    if numbers := COLUMN_NUMBERS.fullmatch(pattern):
        return int(numbers[1]) <= column.index + 1 <= int(numbers[2] or numbers[1])
    only_stars = re.sub(r"([\[?])", r"[\1]", column_name(pattern))
    return any(fnmatchcase(name, only_stars) for name in column.names)
