"""Reading typed text, with a step on each line and an empty line between sequences."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from acquisition.corpus.cleaning import (
    MAX_STEP_LENGTH,
    MAX_STEPS_IN_SEQUENCE,
    clean_name,
    clean_step,
    name_key,
)
from acquisition.corpus.contents import FileContent, SequenceDraft
from acquisition.corpus.lists import (
    has_list_mark,
    is_no_step,
    is_opening,
    list_number,
    split_list,
    without_list_mark,
)
from acquisition.corpus.records import StepRecord
from acquisition.formats.step_cells import is_activity
from acquisition.formats.step_titles import names_scenario, words_of
from loomcore.files.sources import Source
from loomcore.files.text import MAX_LINES, decode
from loomcore.messages.wording import counted

SCENARIO_LINE = re.compile(r"(?:#+ *)?scenario\s*:\s*(.+)", re.IGNORECASE)
ARROW = re.compile("->|→")
RULE = re.compile(r"(?:[-\N{EN DASH}\N{EM DASH}=*_#~+/] ?){2,}|#?")
HEADING = re.compile(
    r"#+ +\S.*|[-=#]{2}.*[-=#]{2}|id ?[:#] ?\S+|(?-i:[A-Z]\w+:)"
    r"|\[\w*\d\]|</?[A-Z]+>|[\w.+-]{1,64}@[\w.-]+|(?:teilnehmer\w*|proband\w*|vp) ?\d+:?"
    r"|[\[*]*(?:p|person|participant|subject|respondent|worker|sequence|answer|response) ?#?\d+"
    r"[:\]*]*",
    re.IGNORECASE,
)
LINE = re.compile("([^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*)(?:\r\n|.|\\Z)", re.DOTALL)
LINES_TO_JUDGE = 200
MAX_LIST_LENGTH = MAX_STEPS_IN_SEQUENCE * MAX_STEP_LENGTH
MAX_LINES_IN_LIST = 5 * MAX_STEPS_IN_SEQUENCE
"""This is above the limit of steps, as a step may be wrapped over several lines."""

Block = list[tuple[int, str]]
"""Lines with their numbers."""


def has_columns(source: Source) -> bool:
    """Whether tabs part the file's lines, as in a table that a spreadsheet saved as text."""
    lines = (line for _, line in _lines(source) if line.strip())
    tabbed = ["\t" in without_list_mark(line) for line in islice(lines, LINES_TO_JUDGE)]
    return any(tabbed[:1]) or 2 * sum(tabbed) > len(tabbed)


def read_typed_text(source: Source, scenario: str | None) -> FileContent:
    if not (blocks := list(_blocks(source))):
        raise source.place(1).empty_file()
    uses_marks = any(has_list_mark(line) for block in blocks for _, line in block)
    sequences, titles, counts = [], [], Counter[str]()
    for block in blocks:
        place = source.place(block[0][0])
        if named := SCENARIO_LINE.match(block[0][1].strip()):
            scenario = named[1]
            continue
        if _is_title(block, uses_marks, scenario):
            titles.append((*block.pop(0), scenario))
        if not (steps := [text for step in _steps(block) if (text := clean_step(step, place))]):
            continue
        if not scenario:
            message = 'It names no scenario. Name one, or write a line "Scenario: its name".'
            raise place.refusal(message, option="--scenario NAME")
        counts[name_key(scenario)] += 1
        name = clean_name(scenario, "scenario", place)
        draft = SequenceDraft(name, str(counts[name_key(scenario)]), "")
        for position, step in enumerate(steps, start=1):
            draft.add(StepRecord(position, step), place)
        sequences.append(draft.finish())
    if not sequences:
        raise source.place(1).refusal("It holds no list. Write a step on each line.")
    if len(sequences) > 2 and all(len(one.steps) == 1 for one in sequences):
        raise source.place(1).refusal(
            "Every list holds one step only. Put empty lines between sequences, not between steps."
        )
    _check_titles(source, titles)
    notes = [
        f"Left out {counted(len(titles), 'title')}, the first on line {x[0]}." for x in titles[:1]
    ]
    return FileContent(source.name, sequences, notes=notes)


def _check_titles(source: Source, titles: list[tuple[int, str, str | None]]) -> None:
    activities: dict[str | None, str] = {}
    titles = [one for one in titles if not any(map(str.isdigit, one[1]))]
    any_names_it = Counter(x for _, title, x in titles if names_scenario(title, x))
    for line, title, scenario in titles:
        named = words_of(title)
        # Titles that are people's names never name the scenario.
        is_activity_title = is_activity(named) or any_names_it[scenario]
        if names_scenario(named, scenario):
            named = words_of(scenario or "")
        if is_activity_title and activities.setdefault(scenario, named) != named:
            raise source.place(line).refusal(
                "This title names another activity than the one before. Write a line "
                '"Scenario: its name" above each, or remove the titles.'
            )


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    for number, found in enumerate(LINE.finditer(decode(source)), start=1):
        if number > MAX_LINES + 2 or found.end() - found.start() > MAX_LIST_LENGTH:
            limits = f"{MAX_LINES:,} lines or {MAX_LIST_LENGTH:,} characters in a line"
            raise source.place(number).refusal(f"It is over the limit of {limits}. Split it.")
        yield number, found[1]


def _blocks(source: Source) -> Iterator[Block]:
    """Split at empty lines, unless the numbers go on, and where the numbers start again."""
    block: Block = []
    latest, after_gap = None, False
    for line_number, line in _lines(source):
        if RULE.fullmatch(line.strip()):
            after_gap = True
            continue
        number = list_number(line)
        goes_on = latest is not None and number == latest + 1
        restarts = latest is not None and latest > 1 and number == 1
        is_heading = HEADING.fullmatch(line.strip()) or any(
            SCENARIO_LINE.match(x.strip()) for x in [line, *(x for _, x in block[:1])]
        )
        is_whole = bool(block) and _is_chain(line) and _is_chain(block[-1][1])
        if block and (is_whole or restarts or is_heading or (after_gap and not goes_on)):
            # A line with no mark right above a new list is that list's title.
            is_titled = restarts and not after_gap and _is_unmarked(block[-1][1])
            title = [block.pop()] if is_titled else []
            yield block
            block, latest = title, None
        block.append((line_number, line))
        latest, after_gap = number or latest, False
        if len(block) > MAX_LINES_IN_LIST:
            raise source.place(block[0][0]).refusal(
                f"The list is over the limit of {MAX_STEPS_IN_SEQUENCE} steps. Put an empty line "
                "between sequences."
            )
    if block:
        yield block


def _is_title(block: Block, uses_marks: bool, scenario: str | None) -> bool:
    first, *rest = (line for _, line in block)
    if HEADING.fullmatch(first.strip()) or name_key(first) == name_key(scenario or ""):
        return True
    is_alone = not rest and uses_marks and not has_list_mark(first) and len(split_list(first)) < 2
    return is_alone or is_opening(first, rest)


def _is_chain(line: str) -> bool:
    """Whether the line is a sequence by itself, as "boil -> pour -> drink" is."""
    is_parted = not has_list_mark(line) and max(map(line.count, ";|")) > 1
    return is_parted or len(ARROW.findall(line)) > 1


def _is_unmarked(line: str) -> bool:
    return not has_list_mark(line) and not line[0].isspace()


def _steps(block: Block) -> list[str]:
    """A block's steps. A step may hold a ";", so a lone line needs several, numbers or arrows."""
    text = "\n".join(line for _, line in block)
    if len(block) == 1 and list_number(text) != 1 and not (ARROW.search(text) or _is_chain(text)):
        return [step for step in [without_list_mark(text)] if step and not is_no_step(step)]
    return split_list(text)
