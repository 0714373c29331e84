"""Typed text: a step on each line, and an empty line between sequences."""

import re
from collections import Counter
from collections.abc import Iterator

from acquisition.corpus.cleaning import clean_name, clean_step
from acquisition.corpus.drafts import SequenceDraft
from acquisition.corpus.gathering import FileContent
from acquisition.corpus.lists import has_list_mark, list_number, split_list, without_list_mark
from acquisition.corpus.names import name_key
from acquisition.corpus.records import StepRecord
from loomcore.files.sources import Source
from loomcore.files.text import decode
from loomcore.wording import counted

SCENARIO_LINE = re.compile(r"scenario\s*:\s*(.+)", re.IGNORECASE)
ARROW = re.compile("->|→")
RULE = re.compile(r"\s*(?:[-=*_]{3,}\s*)?")

Block = list[tuple[int, str]]
"""Lines with their numbers."""


def has_columns(source: Source) -> bool:
    """Whether tabs part its lines, as in a table that a spreadsheet saved as text."""
    lines = [without_list_mark(line) for line in decode(source).splitlines() if line.strip()]
    tabbed = ["\t" in line for line in lines]
    return any(tabbed[:1]) or 2 * sum(tabbed) > len(tabbed)


def read_typed_text(source: Source, scenario: str | None) -> FileContent:
    blocks = list(_blocks(decode(source)))
    if not blocks:
        raise source.place(1).empty_file()
    uses_marks = any(has_list_mark(line) for block in blocks for _, line in block)
    sequences, titles, counts = [], [], Counter[str]()
    for block in blocks:
        place = source.place(block[0][0])
        if named := SCENARIO_LINE.match(block[0][1].strip()):
            scenario = named[1]
            continue
        if _is_title(block, uses_marks):
            titles.append(block.pop(0)[0])
        if not (steps := _steps(block)):
            continue
        if not scenario:
            message = 'It names no scenario. Give one (--scenario), or a line "Scenario: its name".'
            raise place.refusal(message)
        counts[name_key(scenario)] += 1
        name = clean_name(scenario, "scenario", place)
        draft = SequenceDraft(name, str(counts[name_key(scenario)]), "")
        for position, step in enumerate(steps, start=1):
            draft.add(StepRecord(position, clean_step(step, place)), place)
        sequences.append(draft.finish())
    if not sequences:
        raise source.place(1).refusal("It holds no list. Write a step on each line.")
    if len(sequences) > 2 and all(len(one.steps) == 1 for one in sequences):
        raise source.place(1).refusal(
            "Every list holds one step only. Put empty lines between sequences, not between steps."
        )
    notes = [
        f"Left out {counted(len(titles), 'title')}, the first on line {x}." for x in titles[:1]
    ]
    return FileContent(source.name, sequences, notes=notes)


def _blocks(text: str) -> Iterator[Block]:
    """A sequence ends at an empty line, unless its numbers go on, and where they start again."""
    block: Block = []
    latest, after_gap = None, False
    for line_number, line in enumerate(text.splitlines(), start=1):
        if RULE.fullmatch(line):
            after_gap = True
            continue
        number = list_number(line)
        goes_on = latest is not None and number == latest + 1
        restarts = latest is not None and latest > 1 and number == 1
        names_scenario = any(
            SCENARIO_LINE.match(x.strip()) for x in [line, *(x for _, x in block[:1])]
        )
        is_whole = bool(block) and _is_chain(line) and _is_chain(block[-1][1])
        if block and (is_whole or restarts or names_scenario or (after_gap and not goes_on)):
            # A line with no mark right above a new list is that list's title.
            is_titled = restarts and not after_gap and _is_unmarked(block[-1][1])
            title = [block.pop()] if is_titled else []
            yield block
            block, latest = title, None
        block.append((line_number, line))
        latest, after_gap = number or latest, False
    if block:
        yield block


def _is_title(block: Block, uses_marks: bool) -> bool:
    first, *rest = (line for _, line in block)
    if has_list_mark(first):
        return False
    if first.rstrip().endswith(":"):
        return True
    return has_list_mark(rest[0]) and list_number(rest[0]) != 2 if rest else uses_marks


def _is_chain(line: str) -> bool:
    """As in "boil -> pour -> drink", which is a sequence by itself."""
    return len(ARROW.findall(line)) > 1


def _is_unmarked(line: str) -> bool:
    return not has_list_mark(line) and not line[0].isspace()


def _steps(block: Block) -> list[str]:
    """A lone line is a list only if it is numbered or has arrows, as a step may hold a ";"."""
    text = "\n".join(line for _, line in block)
    if len(block) == 1 and list_number(text) != 1 and not ARROW.search(text):
        return list(filter(None, [without_list_mark(text)]))
    return split_list(text)
