"""Summaries of edits for the history. They quote no step or label, so they can be stored."""

from alignment.decisions import edits
from loomcore.messages.wording import counted


def summary(edit: edits.Edit) -> str:
    match edit:
        case edits.Batch(edits=[first, *rest]):
            return summary(first) + (f", with {counted(len(rest), 'more edit')}" if rest else "")
        case edits.Move() | edits.Suggest():
            return f"moved {counted(len(edit.steps), 'step')}"
        case edits.Merge():
            return f"merged {len(edit.events)} events"
        case edits.Split():
            return f"split off {counted(len(edit.steps), 'step')}"
        case edits.LeaveOut():
            return f"left out {_events_and_steps(edit)}"
        case edits.Confirm():
            return f"confirmed {_events_and_steps(edit)}"
        case edits.Accept():
            return f"accepted {counted(len(edit.events), 'confident event')}"
        case edits.SecondEvent():
            article = "a" if edit.event else "no"
            return f"gave {counted(len(edit.steps), 'step')} {article} second event"
        case edits.Template():
            return f"applied a template of {counted(len(edit.labels), 'event')}"
        case edits.AdoptSets():
            return f"adopted {counted(len(edit.sets), 'gold set')}"
        case edits.MoveNouns():
            return f"moved {counted(len(edit.nouns), 'noun')}"
        case edits.LeaveOutNouns():
            return f"left out {counted(len(edit.nouns), 'noun')}"
    return {
        "add_event": "added an event",
        "rename": "renamed an event",
        "rename_participant": "renamed a participant",
        "order": "fixed an order",
        "unorder": "removed an order",
        "same": "said that some steps are the same event",
        "different": "said that some steps are different events",
    }[edit.kind]


def _events_and_steps(edit: edits.LeaveOut | edits.Confirm) -> str:
    counts = (len(edit.events), "event"), (len(edit.steps), "step")
    return " and ".join(counted(number, noun) for number, noun in counts if number)
