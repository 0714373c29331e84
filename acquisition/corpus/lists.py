"""Lists as people type them."""

import re
from dataclasses import replace

from acquisition.corpus.records import StepRecord

# A number needs a space after it, or no digit, so that "1.5 cups" and "3:00" are no list items.
AFTER_NUMBER = r"[.):]\)?(?:\s+|(?![0-9]|[ap]m\b))|\s+[-\N{EN DASH}]\s+(?![0-9])|\t\s*"
NUMBER = rf"(?:step\s*)?\(?([0-9]{{1,3}})(?:{AFTER_NUMBER})"
BULLET = r"[-*\N{EN DASH}\N{EM DASH}+>](?:\s+|(?=[^\W\d]))|[•◦▪●·‣]\s*"
LETTER = r"\(?[a-z]\)\s+"
LIST_MARK = re.compile(rf"\s*(?:{NUMBER}|{BULLET}|{LETTER})", re.IGNORECASE)
NUMBER_IN_LINE = re.compile(r"(?<![^\s,;])(?:step ?)?\(?([0-9]{1,3})[.):](?![0-9])", re.IGNORECASE)
HTML_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
ONE_LINE_SEPARATORS = ("|", "->", "→", ";")


def has_list_mark(line: str) -> bool:
    return LIST_MARK.match(line) is not None


def list_number(line: str) -> int | None:
    match = LIST_MARK.match(line)
    return int(match[1]) if match and match[1] else None


def without_list_mark(line: str) -> str:
    match = LIST_MARK.match(line)
    return line[match.end() if match else 0 :].strip()


def is_marked_list(steps: tuple[StepRecord, ...]) -> bool:
    """Where each step has a cell or string of its own, only marks on all of them are a list's."""
    return len(steps) > 1 and all(has_list_mark(step.text) for step in steps)


def without_numbering(steps: tuple[StepRecord, ...]) -> tuple[StepRecord, ...]:
    if not is_marked_list(steps):
        return steps
    return tuple(replace(step, text=without_list_mark(step.text) or step.text) for step in steps)


def split_list(text: str) -> list[str]:
    """The items of a list: one on each line, or else numbered or separated within one line."""
    lines = [line for line in HTML_BREAK.sub("\n", text).splitlines() if line.strip()]
    items = _split_line(lines[0]) if len(lines) == 1 else _join_wrapped(lines)
    return [item for item in map(without_list_mark, items) if item]


def _join_wrapped(lines: list[str]) -> list[str]:
    """In a marked list, an indented line with no mark continues the item above it."""
    items: list[str] = []
    for line in lines:
        if items and line[0].isspace() and not has_list_mark(line) and has_list_mark(items[-1]):
            items[-1] = f"{items[-1].rstrip()} {line.strip()}"
        else:
            items.append(line)
    return items


def _split_line(line: str) -> list[str]:
    if list_number(line) == 1:
        starts = [0]
        for found in NUMBER_IN_LINE.finditer(line):
            if int(found[1]) == len(starts) + 1:
                starts.append(found.start())
        if len(starts) > 1:
            ends = [*starts[1:], len(line)]
            return [line[start:end].rstrip(" ,;") for start, end in zip(starts, ends, strict=True)]
    separator = next((one for one in ONE_LINE_SEPARATORS if one in line), None)
    return line.split(separator) if separator else [line]
