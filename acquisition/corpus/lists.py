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
# What R, pandas, survey tools and people write where there is no step, and lines that part lists.
NO_STEP = re.compile(
    r"#?n/a|na|n\.a\.|<na>|nan|null|none|nil|(?:-9{1,4}|-66|-77|999)(?:\.0)?|\{\}|\[\]"
    r"|[-\N{EN DASH}\N{EM DASH}=*_#~+./ ]+",
    re.IGNORECASE,
)
JSON_START = re.compile(r"""\[\s*["{\[\]]|\{\s*["}]""")
OPENING = re.compile(
    r"(?:(?:sure|certainly|ok(?:ay)?)\W+)?(?:here(?: are| is|.s)|these are|how to"
    r"|(?:my |the )?steps(?= to | for | of | are|:|$))\b[^:]*(?::|$)",
    re.IGNORECASE,
)
CLOSING = re.compile(r"(?:thanks|thank you|that.s (?:it|all))\W*$|(?:i )?hope th|let me know", re.I)


def is_no_step(text: str) -> bool:
    return NO_STEP.fullmatch(text) is not None


def is_json(text: str) -> bool:
    return JSON_START.match(text) is not None and text.endswith(("]", "}"))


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


def needs_keeping(steps: tuple[StepRecord, ...]) -> bool:
    """Whether an import would change or refuse these steps, unless it is told to keep them."""
    return is_marked_list(steps) or any(is_no_step(x.text) or is_json(x.text) for x in steps)


def without_numbering(steps: tuple[StepRecord, ...]) -> tuple[StepRecord, ...]:
    if not is_marked_list(steps):
        return steps
    return tuple(replace(step, text=without_list_mark(step.text) or step.text) for step in steps)


def split_list(text: str) -> list[str]:
    """The items of a list: one on each line, or else numbered or separated within one line."""
    lines = _without_frame(_lines(text))
    items = _split_line(lines[0]) if len(lines) == 1 else _join_wrapped(lines)
    return [item for item in map(without_list_mark, items) if item and not is_no_step(item)]


def is_framed(text: str) -> bool:
    """Whether it has an opening or closing line, which `split_list` leaves out."""
    return len(_without_frame(lines := _lines(text))) < len(lines)


def is_opening(first: str, second: str) -> bool:
    """Whether a list's first line only leads up to it."""
    starts_marks = has_list_mark(second) and list_number(second) != 2
    is_lead = first.rstrip(" *").endswith(":") or OPENING.fullmatch(first.strip()) is not None
    return not has_list_mark(first) and (is_lead or starts_marks)


def _lines(text: str) -> list[str]:
    lines = HTML_BREAK.sub("\n", text).splitlines()
    return [line for line in lines if (bare := line.strip()) and not is_no_step(bare)]


def _without_frame(lines: list[str]) -> list[str]:
    # Two lines of prose may stand above the first number.
    start = next((n for n, line in enumerate(lines[:3]) if list_number(line) == 1), 0)
    if start == 0 and len(lines) > 1 and is_opening(lines[0], lines[1]):
        start = 1
    has_closing = len(lines) > start + 1 and CLOSING.match(lines[-1].strip()) is not None
    return lines[start : len(lines) - has_closing]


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
    lead, colon, rest = line.partition(":")
    if rest.strip() and (OPENING.fullmatch(lead + colon) or list_number(rest) == 1):
        line = line if list_number(line) else rest.strip()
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
