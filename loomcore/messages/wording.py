"""Small pieces of English for messages."""

import re


def counted(number: int, noun: str) -> str:
    plural = "people" if noun == "person" else re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"
    return f"{number:,} {noun if number == 1 else plural}"
