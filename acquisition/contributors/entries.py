"""What a contributor has entered on a page: steps or a story, and counts of keys and pastes."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from loomcore.language.words import UNSPACED, WORDS_PER_LETTER, count_words

MAX_COUNT = 1_000_000
LIST_MARK = r"^\s*(?:[-*•\u2013]\s+|\(?\d{1,3}[.)](?!\d)\s*)"
"""The list mark that the page takes off each pasted line. Its script reads this pattern too."""
MARGIN = 0.15
"""Without spaces a count of words is an estimate, and the contributor gets the benefit of doubt."""
COUNTING = json.dumps({"shares": WORDS_PER_LETTER, "margin": MARGIN})
"""What the page's script needs to count as `story_length` does."""


Entered = Mapping[str, list[str]]
"""A form's values by field name, whether sent as an answer or kept as a draft."""


class Keystrokes(NamedTuple):
    pasted: int
    """The number of characters that were pasted."""
    presses: int | None
    """The number of key presses, or None if the browser ran no script."""


def keystrokes(entered: Entered, replaced: Entered) -> Keystrokes:
    """The counts that the page sent with an answer.

    Text that was copied over from a replaced tab counts as it was written there.
    """
    pasted, presses = _count(entered, "pasted") or 0, _count(entered, "presses")
    if pasted and (carried := len(written_text(replaced))):
        pasted = max(pasted - carried, 0) + (_count(replaced, "pasted") or 0)
        earlier = _count(replaced, "presses")
        presses = None if presses is None or earlier is None else presses + earlier
    return Keystrokes(pasted, presses)


def written_text(entered: Entered) -> str:
    """The entered steps, one on each line, or else the entered story."""
    return "\n".join(entered_steps(entered)) or entered_story(entered)


def entered_steps(entered: Entered) -> list[str]:
    lines = (line.strip() for value in entered.get("step", ()) for line in value.split("\n"))
    return [line for line in lines if line]


def entered_story(entered: Entered) -> str:
    return "\n".join(entered.get("story", ()))


def story_length(story: str) -> int:
    """In words. About two Japanese characters make one, and three Chinese ones two."""
    unspaced = "".join(re.findall(f"[{UNSPACED}]", story))
    return count_words(story) + int(MARGIN * count_words(unspaced))


def _count(entered: Entered, name: str) -> int | None:
    given = "".join(entered.get(name, ()))[:9]
    return min(int(given), MAX_COUNT) if given.isdecimal() else None
