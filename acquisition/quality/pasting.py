"""How a pasted list becomes steps."""

import re

LIST_MARK = r"^\s*(?:[-*•\u2013]\s+|\(?\d{1,3}[.)](?!\d)\s*)"
"""What the page takes off each line. Its script reads this pattern too."""


def pasted_steps(text: str) -> list[str]:
    """What the page makes of a paste. A browser test holds the two together."""
    lines = (re.sub(LIST_MARK, "", line).strip() for line in re.split(r"[\r\n]+", text))
    return [line for line in lines if line]
