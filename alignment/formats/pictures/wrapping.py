"""Breaking a label into lines that fit a box, and giving them their direction."""

import textwrap
from collections.abc import Iterator
from unicodedata import bidirectional, east_asian_width

from loomcore.language.words import characters, columns, is_unspaced, letter_runs

WIDTH_OF_UNSPACED_COLUMN = 1.1
"""In mean Latin letters, among which are narrow ones and spaces."""
LEFT_TO_RIGHT_MARK, RIGHT_TO_LEFT_ISOLATE, END_OF_ISOLATE = "\u200e", "\u2067", "\u2069"
OPENING_MARKS = "([「『“\uff08"


def wrapped(text: str, width: int, most_lines: int | None = None) -> list[str]:
    """Lines of about `width` Latin letters. A Korean syllable or an emoji is as wide as two."""
    if is_unspaced(text):
        lines = list(_lines_without_spaces(text, width))
        if most_lines is not None and len(lines) > (kept := max(most_lines, 1)):
            lines[kept - 1 :] = [lines[kept - 1][:-1] + "…"]
        return lines
    wide = sum(east_asian_width(character) in "WF" for character in text)
    letters = max(round(width * len(text) / max(len(text) + wide, 1)), 2)
    return textwrap.wrap(text, letters, max_lines=most_lines, placeholder="…") or [" "]


def is_right_to_left(text: str) -> bool:
    """Whether most of its letters are."""
    if text.isascii():
        return False
    kinds = list(map(bidirectional, text))
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def isolated(markup: str) -> str:
    """Right-to-left words, which leave the numbers and spaces around them in their places."""
    return LEFT_TO_RIGHT_MARK + RIGHT_TO_LEFT_ISOLATE + markup + END_OF_ISOLATE


def resumed(line: str) -> str:
    """A line that starts within `isolated` words opens them again."""
    before, end, _ = line.partition(END_OF_ISOLATE)
    is_within = end and RIGHT_TO_LEFT_ISOLATE not in before
    return LEFT_TO_RIGHT_MARK + RIGHT_TO_LEFT_ISOLATE + line if is_within else line


def _lines_without_spaces(text: str, width: int) -> Iterator[str]:
    line = ""
    for piece in _pieces(text, width):
        if line and _width(line + piece.rstrip()) > width:
            yield line.rstrip()
            line = ""
        line += piece
    yield line.rstrip()


def _pieces(text: str, width: int) -> Iterator[str]:
    """What no line break may part: a word or a character, with the marks that belong to it."""
    start = place = 0
    for run in letter_runs(text):
        for word in characters(run) if is_unspaced(run) else [run]:
            for part in [word] if _width(word) <= width else word:
                found = text.index(part, place)
                end = place + len(text[place:found].rstrip(OPENING_MARKS))
                if place:
                    yield text[start:end]
                    start = end
                place = found + len(part)
    yield text[start:]


def _width(text: str) -> float:
    return WIDTH_OF_UNSPACED_COLUMN * columns(text)
