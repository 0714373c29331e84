"""Small pieces of English for messages."""

import re


def counted(number: int, noun: str) -> str:
    """Put a number before its noun, as in "1 story" or "1,200 stories"."""
    plural = "people" if noun == "person" else re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"
    return f"{number:,} {noun if number == 1 else plural}"
