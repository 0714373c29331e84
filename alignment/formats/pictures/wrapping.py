"""Breaking a label into lines that fit a box."""

import textwrap
from unicodedata import east_asian_width


def wrapped(text: str, width: int, most_lines: int | None = None) -> list[str]:
    """Lines of about `width` Latin letters. A Chinese character or an emoji is as wide as two."""
    wide = sum(east_asian_width(character) in "WF" for character in text)
    characters = max(round(width * len(text) / max(len(text) + wide, 1)), 2)
    return textwrap.wrap(text, characters, max_lines=most_lines, placeholder="…") or [" "]
