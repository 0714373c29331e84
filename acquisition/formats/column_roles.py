"""Giving each column its role. A column with none is never stored."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from acquisition.corpus.cleaning import WHOLE_NUMBER
from acquisition.formats.columns import STEP_ROLES, Column, ColumnRole, Columns, span_of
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
        *("person", "person_id", "user_id", "pid", "patient_id"),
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
COLUMN_NUMBERS = re.compile(r"#(\d{1,4})(?:-(\d{1,4}))?")


def choose_roles(columns: Columns, chosen: Mapping[str, str]) -> None:
    """Give the columns the roles that the user chose."""
    for pattern, role in chosen.items():
        if role not in tuple(ColumnRole):
            raise unknown("column role", role, ColumnRole)
        for column in (x for x in columns if is_meant(pattern, x)):
            column.role, column.is_chosen = ColumnRole(role), True


def guess_roles(table: Table, columns: Columns, scenario: str | None) -> None:
    """Give each other column its evident role, and refuse where one is in doubt."""
    candidates = step_candidates(columns, scenario)
    if len(candidates) == 1 and candidates[0].is_clear:
        for column in candidates[0].columns:
            column.role = candidates[0].role
    _assign_by_names(columns)
    steps = columns.with_role(*STEP_ROLES)
    asks = asks_for_consent(columns.free(), first_step=steps[0].index if steps else 0)
    for column in columns.free():
        if asks[column.index] == AsksConsent.YES:
            column.role = ColumnRole.CONSENT
    if not steps:
        raise _unclear_steps(table, columns, candidates)
    is_named = any(column.is_chosen for column in columns.with_role(ColumnRole.CONSENT))
    Doubts(table, columns, scenario).settle({} if is_named else asks)


def step_candidates(columns: Columns, scenario: str | None) -> list[StepColumns]:
    if columns.with_role(*STEP_ROLES):
        return []
    has_positions = bool(columns.with_role(ColumnRole.POSITION) or _position_columns(columns))
    names = {name for role in NAMES if role not in STEP_ROLES for name in NAMES[role]}
    free = [x for x in columns.free() if names.isdisjoint(x.names) and not x.is_called(TASK)]
    free = [column for column in free if not column.variable]
    return find_candidates(free, scenario, has_positions=has_positions)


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


def _named(columns: Columns, role: ColumnRole) -> list[Column]:
    free = columns.free()
    found = ([column for column in free if name in column.names] for name in NAMES[role])
    if role == ColumnRole.RESPONSE:
        return [column for same in found for column in same]
    return next(filter(None, found), [])


def _position_columns(columns: Columns) -> list[Column]:
    return _named(columns, ColumnRole.POSITION) or [
        column
        for column in columns.free()
        if most(map(WHOLE_NUMBER.fullmatch, column.values))
        and (column.is_called("step") or most(x[0] in "Ss" for x in column.values))
    ]


def _assign_by_names(columns: Columns) -> None:
    id_roles = ColumnRole.SCENARIO, ColumnRole.SEQUENCE, ColumnRole.RESPONSE
    found = {role: _named(columns, role) for role in id_roles}
    if columns.is_step_a_row:
        found[ColumnRole.POSITION] = _position_columns(columns)
        found[ColumnRole.EVENT] = _named(columns, ColumnRole.EVENT)
    else:
        found[ColumnRole.RESPONSE] += [x for x in columns.free() if x.is_called("id")]
    found[ColumnRole.RESPONSE] += filter(_numbers_patients, columns.free())
    for role, named in found.items():
        if role == ColumnRole.RESPONSE or not columns.with_role(role):
            for column in named:
                column.role = role


def _numbers_patients(column: Column) -> bool:
    """A column "patient" may also say who is one, with yes and no or with 0 and 1."""
    values = set(column.values) if "patient" in column.names and not column.variable else set()
    return len(values) > 2 and most(any(map(str.isdigit, value)) for value in values)


def _unclear_steps(table: Table, columns: Columns, candidates: list[StepColumns]) -> Refusal:
    for column in (column for one in candidates for column in one.columns):
        column.is_in_doubt = True
    written = [x for x in columns.free() if most(map(is_written, x.values))]
    written.sort(key=lambda column: -sum(len(value.split()) for value in column.values))
    runs = [one.columns for one in candidates] or [[x] for x in written or columns]
    listed = ", ".join(map(span_of, runs[:12]))
    return table.header_place.refusal(
        f'The column "text" is missing, and no other clearly holds the steps. They may be in: '
        f"{listed}. Say which columns hold one step each, or which holds a list.",
        option='--column TITLE=text, --column TITLE=list, or by number --column "#2-5=text"',
    )
