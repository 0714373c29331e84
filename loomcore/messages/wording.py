"""Small pieces of English for messages."""

import re
from collections.abc import Mapping


def counted(number: int, noun: str) -> str:
    """Put a number before its noun, as in "1 story" or "1,200 stories"."""
    plural = "people" if noun == "person" else re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def applicable(sentences: Mapping[str, object]) -> list[str]:
    """Keep the sentences whose condition holds."""
    return [sentence for sentence, applies in sentences.items() if applies]
