"""Splitting a list, as people type it, into its steps."""

import re
from collections.abc import Iterable
from dataclasses import replace

from acquisition.corpus.records import StepRecord

# A number needs a space after it, or no digit, so that "1.5 cups" and "3:00" are no list items.
AFTER_NUMBER = r"[.):]\)?(?:\s+|(?![0-9]|[ap]m\b))|\s+[-\N{EN DASH}]\s+(?![0-9])|\t\s*"
NUMBER = rf"(?:step\s*)?\(?([0-9]{{1,3}})(?:{AFTER_NUMBER})"
BULLET = r"[-*\N{EN DASH}\N{EM DASH}+>](?:\s+|(?=[^\W\d]))|[•◦▪●·‣]\s*"
LETTER = r"\(?[a-z]\)\s+"
LIST_MARK = re.compile(rf"\s*(?:{NUMBER}|{BULLET}|{LETTER})", re.IGNORECASE)
NUMBER_IN_LINE = re.compile(r"(?<![^\s,;])(?:step ?)?\(?([0-9]{1,3})[.):](?![0-9])", re.IGNORECASE)
BARE_NUMBER = re.compile(r"^\s*(?:step ?|#)?([0-9]{1,3})(?:\s+|-)(?=[^\W\d])", re.IGNORECASE)
ONLY_A_NUMBER = re.compile(r"step ?[0-9]{1,3}", re.IGNORECASE)
HTML_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
ONE_LINE_SEPARATORS = ("|", "->", "→", ";")
# What R, pandas, survey tools and people write where there is no step, lines that part lists,
# and an e-mail address.
NO_STEP = re.compile(
    r"#?n/a|#[a-z/0]+[!?]|na|n\.a\.|<na>|nan|null|none|nil|(?:-9{1,4}|-66|-77|999)(?:\.0)?|\{\}|\[\]"
    r"|[-\N{EN DASH}\N{EM DASH}=*_#~+./ ]+|\[[\w ]{1,30}\]|<[\w ]{1,30}>"
    r"|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    re.IGNORECASE,
)
JSON_START = re.compile(r"""\[\s*["{\[\]]|\{\s*["}]""")
OPENING = re.compile(
    r"(?:(?:sure|certainly|ok(?:ay)?)\W+)?(?:here(?: are| is|.s)|these are|how to"
    r"|(?:my |the )?steps(?= to | for | of | are|:|$))\b[^:]*(?::|$)",
    re.IGNORECASE,
)
CLOSING = re.compile(
    r"(?:(?:thanks|thank you)!|that.s (?:it|all))\W*$|(?:i )?hope th|let me know", re.I
)
THANKS = re.compile(r"(?:thanks|thank you)\W*$", re.IGNORECASE)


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


def bare_steps(texts: Iterable[str]) -> list[str]:
    """The texts without their list marks, and without those that stand for no step."""
    return [without_list_mark(text) for text in texts if not is_no_step(text)]


def is_marked_list(steps: tuple[StepRecord, ...]) -> bool:
    """Whether the steps are a numbered or bulleted list, which takes a mark on every one."""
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
    if len(lines) == 1:
        items = _split_line(lines[0])
    else:
        items = [x for line in _join_wrapped(_without_counts(lines)) for x in _split_numbers(line)]
    return [item for item in map(without_list_mark, items) if item and not is_no_step(item)]


def is_framed(text: str) -> bool:
    """Whether the list has an opening or closing line, which `split_list` leaves out."""
    return len(_without_frame(lines := _lines(text))) < len(lines)


def is_opening(first: str, rest: list[str]) -> bool:
    """Whether a list's first line only leads up to it."""
    is_lead = first.rstrip(" *").endswith(":") or OPENING.fullmatch(first.strip()) is not None
    return not has_list_mark(first) and (is_lead or _is_whole_list(rest))


def _is_whole_list(lines: list[str]) -> bool:
    """Whether the lines are a list of their own, and not only details of the step above."""
    if len(lines) < 2 or not has_list_mark(lines[0]) or list_number(lines[0]) == 2:
        return False
    return all(has_list_mark(x) or x[0].isspace() or CLOSING.match(x) for x in lines)


def _lines(text: str) -> list[str]:
    lines = HTML_BREAK.sub("\n", text).splitlines()
    return [line for line in lines if (bare := line.strip()) and not is_no_step(bare)]


def _without_frame(lines: list[str]) -> list[str]:
    # Two lines of prose may stand above the first number.
    start = 2 if len(lines) > 2 and list_number(lines[2]) == 1 and _is_whole_list(lines[2:]) else 0
    start = start or int(len(lines) > 1 and is_opening(lines[0], lines[1:]))
    has_closing = len(lines) > start + 1 and _is_closing(lines[-1].strip(), lines[-2])
    return lines[start : len(lines) - has_closing]


def _is_closing(last: str, before: str) -> bool:
    """Whether the last line only signs off. Thanking is a step, except below a marked list."""
    return bool(CLOSING.match(last) or (THANKS.match(last) and has_list_mark(before)))


def _without_counts(lines: list[str]) -> list[str]:
    """Drop the numbers with no full stop, if they count every line or stand alone."""
    lines = [line for line in lines if not ONLY_A_NUMBER.fullmatch(line.strip())]
    counts = [BARE_NUMBER.match(line) for line in lines]
    if len(lines) < 3 or any(not x or int(x[1]) != n for n, x in enumerate(counts, start=1)):
        return lines
    return [BARE_NUMBER.sub("", line, count=1) for line in lines]


def _join_wrapped(lines: list[str]) -> list[str]:
    """Join each indented line with no mark to the marked item above it."""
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
    if list_number(line) == 1 and len(items := _split_numbers(line)) > 1:
        return items
    separator = next((one for one in ONE_LINE_SEPARATORS if one in line), None)
    return line.split(separator) if separator else [line]


def _split_numbers(line: str) -> list[str]:
    """Split a line such as "3. Wait 4. Drink", where each number follows the one before."""
    if (first := list_number(line)) is None:
        return [line]
    starts = [0]
    for found in NUMBER_IN_LINE.finditer(line):
        if int(found[1]) == first + len(starts) and found.end() < len(line.rstrip()):
            starts.append(found.start())
    ends = [*starts[1:], len(line)]
    items = [line[start:end] for start, end in zip(starts, ends, strict=True)]
    return [item.rstrip(" ,;") for item in items] if len(items) > 1 else items
