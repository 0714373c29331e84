"""How large one decision may be. The limits are of size, so they are the same on any machine."""

from collections.abc import Sequence

from alignment.decisions import edits
from alignment.decisions.edits import MAX_PARTS, Edit, SingleEdit, mentioned, parts_of
from alignment.decisions.working import WorkingScript
from loomcore.messages.validation import TooLarge

MAX_NAMES = 2_000
"""Each event, label or noun that a decision names costs work in every replay of it."""
MAX_BATCH_WORK = 2_000_000
"""Counted in steps replayed. Each edit of a batch replays the script and the edits before it."""
EVENT_PAIRS_A_STEP = 16
"""Ordering this many pairs of events takes as long as replaying one step."""
SHORTEST_BATCH = 2
"""An answer to a question is a batch of two, on a script of any size."""


def refuse_if_too_large(edit: Edit, working: WorkingScript) -> None:
    singles = parts_of(edit)
    if sum(map(_name_count, singles)) > MAX_NAMES:
        raise TooLarge(
            f"The decision names over {MAX_NAMES:,} events, labels and nouns. Make it in parts."
        )
    if (fitting := len(longest_batch(singles, working))) < len(singles):
        raise TooLarge(
            f"Nothing was changed: on a script of this size, only the first {fitting} of the "
            f"batch's {len(singles)} edits fit in one decision. Make it in parts."
        )


def longest_batch(parts: Sequence[SingleEdit], working: WorkingScript) -> list[SingleEdit]:
    """The first edits, as many as one batch can hold."""
    steps, events = len(working.places), len(working.script.events)
    fitting: list[SingleEdit] = []
    for number, edit in enumerate(parts[:MAX_PARTS], start=1):
        steps += len(mentioned(edit, ())[0])
        events += _name_count(edit) if isinstance(edit, edits.Template | edits.AdoptSets) else 1
        work = number * (steps + events**2 // EVENT_PAIRS_A_STEP)
        if work > MAX_BATCH_WORK and number > SHORTEST_BATCH:
            break
        fitting.append(edit)
    return fitting


def _name_count(edit: SingleEdit) -> int:
    match edit:
        case edits.Merge() | edits.LeaveOut() | edits.Confirm() | edits.Accept():
            return len(edit.events)
        case edits.Template():
            return len(edit.labels)
        case edits.AdoptSets():
            return len(edit.sets)
        case edits.MoveNouns() | edits.LeaveOutNouns():
            return len(edit.nouns)
    return 0
