"""Finding the columns that hold the steps. A guess needs evidence from titles and cells alike."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from acquisition.corpus.lists import bare_steps, split_list
from acquisition.formats import step_titles
from acquisition.formats.columns import Column, ColumnRole
from acquisition.formats.list_cells import listed_texts
from acquisition.formats.step_cells import are_choices, cell_evidence, is_action, most
from acquisition.formats.step_titles import Evidence, StepNumber, step_number, words_of

# Q1_1 and G1Q1[SQ001] are fields of one question, where Q1, Q2.1 and G01Q01 are questions.
FIELD_CODE = re.compile(r"(.*Q\d+)(?:_|\[[A-Z]*)(\d{1,3})(?:_TEXT|\])?", re.IGNORECASE)
QUESTION_CODE = re.compile(r"[^\s\d]*\d\S*")
BARE_CODE = re.compile(r"(?:G\d+)?Q(?:ID)?[\d.]+", re.IGNORECASE)
ANY_ANSWER = r"(?:answer_)?(?:answers?|responses?|text|description)"
OWN_NAMES = "text|step_text"
CLAUSE_END = re.compile(r"[,.] | then ")


class StepColumns(NamedTuple):
    """Columns that could hold the steps."""

    columns: list[Column]
    role: ColumnRole
    is_clear: bool
    """Whether they may be taken unasked. If not, they only keep others from being taken."""


def find_candidates(
    columns: list[Column], scenario: str | None, *, has_positions: bool
) -> list[StepColumns]:
    """The columns that could hold the steps. They are found if there is one clear candidate."""
    own = [column for column in columns if column.is_called(OWN_NAMES)]
    if own and has_positions:
        is_list = most(value.count("\n") > 1 and _is_list(value) for value in own[0].values)
        role = ColumnRole.LIST if is_list else ColumnRole.TEXT
        return [StepColumns([column], role, True) for column in own]
    found = list(_groups(columns, scenario))
    grouped = {column.index for one in found for column in one.columns}
    for column in (x for x in columns if x.values and x.index not in grouped):
        is_amid = bool(grouped) and min(grouped) < column.index <= max(grouped) + 1
        found += filter(None, [_single(column, scenario, has_positions, is_amid)])
    named = [x for x in found if step_titles.names_only_this(x.columns[0].heading, scenario)]
    # "Steps of making tea" is taken beside "Steps of riding a bus", but not beside "Last step".
    others_are_whole = all(x.is_clear for x in found)
    return named if len(named) == 1 and others_are_whole else found


def in_step_order(columns: list[Column]) -> list[Column]:
    """The columns by the numbers in their questions or titles, and otherwise as they stand."""
    numbers = _numbers(columns)
    is_one_run = len({number.before for number in numbers.values()}) == 1
    if len(numbers) < len(columns) or not is_one_run or _was_moved(columns):
        return columns
    return sorted(columns, key=lambda column: numbers[column.index].number)


def _numbers(columns: list[Column]) -> dict[int, StepNumber]:
    numbers: dict[int, StepNumber] = {}
    for column in columns:
        number, previous = _own_number(column), numbers.get(column.index - 1)
        if previous and not (number and number.before == previous.before) and _goes_on(column):
            number = previous._replace(number=previous.number + 1)
        if number:
            numbers[column.index] = number
    return numbers


def _goes_on(column: Column) -> bool:
    """Whether the column asks for the next or last step, and not a last name or final comments."""
    words = words_of(column.question or column.title)
    if not step_titles.GOES_ON.search(words) or step_titles.ABOUT_STEPS.search(words):
        return False
    asks = step_titles.ASKS_HOW.search(words) or step_titles.ONLY_GOES_ON.fullmatch(words)
    has_actions = not column.values or most(map(is_action, column.values))
    return bool(step_titles.FURTHER_STEP.search(words) or (asks and has_actions))


def _own_number(column: Column) -> StepNumber | None:
    if asked := step_number(column.question):
        is_code = QUESTION_CODE.fullmatch(column.title) or step_number(column.title)
        return asked if is_code else asked._replace(before=f"{column.title} {asked.before}")
    if field := FIELD_CODE.fullmatch(column.title):
        return StepNumber(field[1], int(field[2]), "", names_a_step=False)
    is_bare_code = column.question and BARE_CODE.fullmatch(column.title)
    return None if is_bare_code else step_number(column.title)


def _was_moved(columns: list[Column]) -> bool:
    """Whether the fields' codes show a reordering. Mechanical Turk only sorts 10 before 2."""
    fields = [FIELD_CODE.fullmatch(x.title) for x in columns if not step_number(x.question)]
    codes = [field[2] for field in fields if field]
    return codes not in (sorted(codes), sorted(codes, key=int))


def _groups(columns: list[Column], scenario: str | None) -> Iterator[StepColumns]:
    numbers = _numbers(columns)
    by_wording: dict[str, list[Column]] = defaultdict(list)
    for column in columns:
        if not (number := numbers.get(column.index)):
            continue
        is_whole_answer = not number.names_a_step and most(map(_is_list, column.values))
        # "step2_seconds" stands beside "step2".
        if not is_whole_answer and not _holds_figures(column):
            by_wording[number.before].append(column)
    for group in by_wording.values():
        # "Step 3 (optional)" follows "Step 2", while "Step 2 (bus)" stands beside "Step 2 (tea)".
        is_one_run = len({numbers[x.index].number for x in group}) == len(group)
        runs = defaultdict(list)
        for column in group:
            runs["" if is_one_run else numbers[column.index].after].append(column)
        for run in (run for run in runs.values() if len(run) > 1):
            yield from filter(None, [_group(run, [numbers[x.index] for x in run], scenario)])


def _group(
    run: list[Column], numbers: list[StepNumber], scenario: str | None
) -> StepColumns | None:
    title = median_low(step_titles.title_evidence(column.heading, scenario) for column in run)
    if all(FIELD_CODE.fullmatch(x.title) and len(x.question.split()) < 3 for x in run):
        title = max(title, Evidence.SOME)
    rows = zip(*(column.cells for column in run), strict=True)
    answers = [bare_steps(filter(None, row)) for row in rows]
    cells, are_named = cell_evidence(answers), all(number.names_a_step for number in numbers)
    are_labels = all(set(x.values) == {x.question.rpartition(" - ")[2]} for x in run if x.values)
    are_counted = are_named or bool(re.search(r"(?:event|action)$", numbers[0].before))
    if are_labels or (are_choices(answers) and not (are_counted and cells == Evidence.CLEAR)):
        return None
    if not _could_be_steps(title, cells) or _are_rounds(run):
        return None
    counted = sorted(number.number for number in numbers)
    # Microsoft Forms calls a second "Step 1" "Step 12". Only a field's code may skip freely.
    gaps = sum(b > a + 1 for a, b in pairwise(counted))
    is_unbroken = gaps < 2 or FIELD_CODE.fullmatch(run[0].title) is not None
    is_whole = counted[0] <= 1 and len(set(counted)) == len(run) and is_unbroken
    # A form's last field may ask for a name, and so may "Step 1: your name".
    is_a_form = cells < Evidence.CLEAR and len({number.after for number in numbers}) > 2
    has_other_field = not are_named and cells == Evidence.CLEAR and any(map(_lacks_actions, run))
    is_in_doubt = not is_whole or _was_moved(run) or has_other_field or is_a_form
    return StepColumns(run, ColumnRole.TEXT, _is_clear(title, cells) and not is_in_doubt)


def _are_rounds(run: list[Column]) -> bool:
    """Whether each column holds a whole answer, to one of several activities."""
    values = [value for column in run for value in column.values]
    is_singular = "step" in words_of(run[0].heading).split()
    return most(_is_list(x) or (_is_running_text(x) and not is_singular) for x in values)


def _single(
    column: Column, scenario: str | None, has_positions: bool, is_amid: bool
) -> StepColumns | None:
    title = step_titles.title_evidence(column.heading, scenario)
    if column.is_called(ANY_ANSWER):
        title = Evidence.CLEAR if column.is_called(OWN_NAMES) else max(title, Evidence.SOME)
    is_plain = column.is_called(rf"{OWN_NAMES}|(?:answer_)?steps?")
    if len(column.values) > 1 and len(set(column.values)) == 1 and title < Evidence.CLEAR:
        return None  # Instructions that everyone saw.
    lists = [texts for texts in map(listed_texts, column.values) if texts]
    if most(len(x) > 2 for x in lists) or (is_plain and most(len(x) > 1 for x in lists)):
        cells = cell_evidence(lists)
        is_ticked = not is_plain and "\n" not in "".join(column.values) and are_choices(lists)
        if is_ticked or not _could_be_steps(title, cells):
            return None
        return StepColumns([column], ColumnRole.LIST, _is_clear(title, cells))
    cells = cell_evidence([[text] for text in bare_steps(column.values)])
    if not _could_be_steps(title, cells):
        return None
    if is_plain or (has_positions and _is_clear(title, cells)):
        is_list = column.is_called("(?:answer_)?steps") and not has_positions
        return StepColumns([column], ColumnRole.LIST if is_list else ColumnRole.TEXT, True)
    words = words_of(column.heading)
    is_beside = is_amid and cells == Evidence.CLEAR and not step_titles.ABOUT_STEPS.search(words)
    is_further = step_titles.FURTHER_STEP.search(words)
    is_rival = is_beside or is_further or most(map(_is_running_text, column.values))
    return StepColumns([column], ColumnRole.LIST, False) if is_rival else None


def _could_be_steps(title: Evidence, cells: Evidence) -> bool:
    return min(title, cells) > Evidence.AGAINST and max(title, cells) == Evidence.CLEAR


def _is_clear(title: Evidence, cells: Evidence) -> bool:
    return min(title, cells) >= Evidence.SOME and max(title, cells) == Evidence.CLEAR


def _is_list(value: str) -> bool:
    return len(split_list(value) if value[0] not in "[{" else listed_texts(value)) > 2


def _is_running_text(value: str) -> bool:
    return len(CLAUSE_END.findall(value)) > 1


def _holds_figures(column: Column) -> bool:
    return most(not any(map(str.isalpha, text)) for text in bare_steps(column.values))


def _lacks_actions(column: Column) -> bool:
    texts = bare_steps(column.values)
    return len(texts) > 1 and not any(map(is_action, texts))
