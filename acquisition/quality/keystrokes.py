"""What a page counted while an answer was written. The counts travel with its drafts."""

from typing import NamedTuple

from acquisition.campaigns.tasks import Entered
from acquisition.campaigns.writing_tasks import written_text

MAX_COUNT = 1_000_000


class Keystrokes(NamedTuple):
    pasted: int
    """Characters."""
    presses: int | None
    """None where the browser ran no script."""


def keystrokes(entered: Entered, replaced: Entered) -> Keystrokes:
    """Text that was copied over from a replaced tab counts as it was written there."""
    pasted, presses = _count(entered, "pasted") or 0, _count(entered, "presses")
    if pasted and (carried := len(written_text(replaced))):
        pasted = max(pasted - carried, 0) + (_count(replaced, "pasted") or 0)
        earlier = _count(replaced, "presses")
        presses = None if presses is None or earlier is None else presses + earlier
    return Keystrokes(pasted, presses)


def _count(entered: Entered, name: str) -> int | None:
    given = "".join(entered.get(name, ()))[:9]
    return min(int(given), MAX_COUNT) if given.isdecimal() else None
