"""The edits that a reviewer can ask for. In their JSON, a step is [sequence, position]."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from acquisition.corpus.records import StepKey
from alignment.decisions.divisions import edits as divisions
from alignment.decisions.shapes import EditShape, Ids, Words
from alignment.script.structure import Participant
from loomcore.messages.validation import parse_tagged_edit
from loomcore.messages.wording import counted

MAX_PARTS = 200


AnySteps = Annotated[list[StepKey], Field(fail_fast=True)]
Steps = Annotated[AnySteps, Field(min_length=1)]


class Move(EditShape):
    """Moves steps into an event, or with none into a new one."""

    kind: Literal["move"] = "move"
    steps: Steps
    event: str | None = None
    label: Words | None = None


class Suggest(EditShape):
    """Moves steps beside another without binding them. It passes over decided steps."""

    kind: Literal["suggest"] = "suggest"
    steps: Steps
    beside: StepKey


class Merge(EditShape):
    """Makes one event of several. The first keeps its id and its label."""

    kind: Literal["merge"] = "merge"
    events: Annotated[list[str], Field(min_length=2, fail_fast=True)]


class Split(EditShape):
    """These steps of the event become a new one, and the others stay together."""

    kind: Literal["split"] = "split"
    event: str
    steps: Steps
    label: Words | None = None


class Rename(EditShape):
    """Gives an event a label. With none, it takes one from its steps again."""

    kind: Literal["rename"] = "rename"
    event: str
    label: Words | None


class AddEvent(EditShape):
    """Adds an event that has no steps yet."""

    kind: Literal["add_event"] = "add_event"
    label: Words


class LeaveOut(EditShape):
    """These steps and events are not part of the script."""

    kind: Literal["leave_out"] = "leave_out"
    steps: AnySteps = []
    events: Ids = []


class SecondEvent(EditShape):
    """These steps also hold this event, or with none only their own."""

    kind: Literal["second_event"] = "second_event"
    steps: Steps
    event: str | None = None


class Order(EditShape):
    """Puts two events in order, or in either order. Each is given by its id or by a step of it."""

    kind: Literal["order", "unorder"] = "order"
    first: str | StepKey
    second: str | StepKey


class Confirm(EditShape):
    """These events are right as they are, and these steps are right where they are."""

    kind: Literal["confirm"] = "confirm"
    events: Ids = []
    steps: AnySteps = []


class Accept(EditShape):
    """Confirms these events unread. It binds only the steps that the method is sure of."""

    kind: Literal["accept"] = "accept"
    events: Ids


class Answer(EditShape):
    """Says whether two lots of steps are one event. It binds these only; the left ones move."""

    kind: Literal["same", "different"]
    left: Steps
    right: Steps


class Template(EditShape):
    """The script has these events. Each name goes to the steps that are worded most like it."""

    kind: Literal["template"] = "template"
    labels: Annotated[list[Words], Field(min_length=1, max_length=MAX_PARTS)]


class AdoptSets(EditShape):
    """Each named set is one event, as in imported gold sets."""

    kind: Literal["adopt_sets"] = "adopt_sets"
    sets: dict[Words, Steps]
    left_out: AnySteps = []


class MoveNouns(EditShape):
    """Moves nouns into a participant, or with none into a new one."""

    kind: Literal["move_nouns"] = "move_nouns"
    nouns: Annotated[list[Words], Field(min_length=1, max_length=MAX_PARTS)]
    participant: str | None = None
    label: Words | None = None


class LeaveOutNouns(EditShape):
    kind: Literal["leave_out_nouns"] = "leave_out_nouns"
    nouns: Annotated[list[Words], Field(min_length=1, max_length=MAX_PARTS)]


class RenameParticipant(EditShape):
    kind: Literal["rename_participant"] = "rename_participant"
    participant: str
    label: Words


SingleEdit = (
    Move
    | Suggest
    | Merge
    | Split
    | Rename
    | AddEvent
    | LeaveOut
    | SecondEvent
    | Order
    | Confirm
    | Accept
    | Answer
    | Template
    | AdoptSets
    | MoveNouns
    | LeaveOutNouns
    | RenameParticipant
    | divisions.TrackEdit
    | divisions.SceneEdit
)


class Batch(EditShape):
    """Makes one decision of several edits, each on the result of the one before."""

    kind: Literal["batch"] = "batch"
    edits: Annotated[
        list[Annotated[SingleEdit, Field(discriminator="kind")]],
        Field(min_length=1, max_length=MAX_PARTS),
    ]


Edit = Annotated[SingleEdit | Batch, Field(discriminator="kind")]
_EDIT: TypeAdapter[Edit] = TypeAdapter(Edit)


def parse_edit(document: object) -> Edit:
    return parse_tagged_edit(_EDIT, document, "kind")


def parts_of(edit: Edit) -> list[SingleEdit]:
    return edit.edits if isinstance(edit, Batch) else [edit]


def mentioned(edit: Edit, participants: Iterable[Participant]) -> tuple[set[StepKey], set[str]]:
    """The steps that an edit names, and the ids of whatever else it names."""
    steps: set[StepKey] = set()
    ids: set[str] = set()
    role_of = {noun: role.id for role in participants for noun in role.nouns}
    for single in parts_of(edit):
        for name, value in single:
            if name in ("steps", "left", "right", "left_out"):
                steps.update(value)
            elif name in ("first", "second") and isinstance(value, StepKey):
                steps.add(value)
            elif name == "sets":
                steps.update(*value.values())
            elif name in ("event", "first", "second", "participant", "track", "scene") and value:
                ids.add(value)
            elif name in ("events", "tracks"):
                ids.update(value)
            elif name == "sequences":
                ids.update(divisions.SEQUENCE + sequence for sequence in value)
            elif name == "nouns":
                ids.update(role_of[noun] for noun in value if noun in role_of)
    return steps, ids


def summary(edit: Edit) -> str:
    """Describes an edit for the history. It quotes no step or label, so it can be stored."""
    if isinstance(edit, divisions.TrackEdit | divisions.SceneEdit):
        return divisions.summary(edit)
    match edit:
        case Batch(edits=[first, *rest]):
            return summary(first) + (f", with {counted(len(rest), 'more edit')}" if rest else "")
        case Move() | Suggest():
            return f"moved {counted(len(edit.steps), 'step')}"
        case Merge():
            return f"merged {len(edit.events)} events"
        case Split():
            return f"split off {counted(len(edit.steps), 'step')}"
        case LeaveOut():
            return f"left out {_events_and_steps(edit)}"
        case Confirm():
            return f"confirmed {_events_and_steps(edit)}"
        case Accept():
            return f"accepted {counted(len(edit.events), 'confident event')}"
        case SecondEvent():
            article = "a" if edit.event else "no"
            return f"gave {counted(len(edit.steps), 'step')} {article} second event"
        case Template():
            return f"applied a template of {counted(len(edit.labels), 'event')}"
        case AdoptSets():
            return f"adopted {counted(len(edit.sets), 'gold set')}"
        case MoveNouns():
            return f"moved {counted(len(edit.nouns), 'noun')}"
        case LeaveOutNouns():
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


def _events_and_steps(edit: LeaveOut | Confirm) -> str:
    counts = (len(edit.events), "event"), (len(edit.steps), "step")
    return " and ".join(counted(number, noun) for number, noun in counts if number)
