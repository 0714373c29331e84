"""Holding back answers that seem to hold contact details, until someone decides on them."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db import transaction

from acquisition.corpus.ids import find_contacts
from acquisition.models import Scenario, Sequence, Step, Story
from acquisition.services.inclusion import set_included
from loomcore.messages.refusal import unknown
from scriptloom.models import Clearance

# Lets the database pass over nearly every text.
WORTH_A_LOOK = (
    "[@\N{FULLWIDTH COMMERCIAL AT}]|"
    + r"[Aa][Tt][])]| [Dd][Oo][Tt] |\d\W*\d\W*\d\W*\d|[0-9A-Z]{12}|[0-9a-f]{24}"
)


class Hold(NamedTuple):
    """A step or story that waits for a decision before it may be released."""

    id: str
    """The kind of text and its row, such as step-12 or story-3."""
    place: str
    text: str
    contacts: list[str]


def find_holds(scenarios: Iterable[Scenario] | None = None) -> list[Hold]:
    steps = Step.objects.filter(sequence__included=True, clearance=None, text__regex=WORTH_A_LOOK)
    stories = Story.objects.filter(included=True, clearance=None, text__regex=WORTH_A_LOOK)
    if scenarios is not None:
        steps = steps.filter(sequence__scenario__in=scenarios)
        stories = stories.filter(scenario__in=scenarios)
    candidates = [
        (f"step-{step.pk}", f"{step.sequence.scenario}, sequence {step.sequence.key}", step.text)
        for step in steps.select_related("sequence__scenario").order_by("id")
    ]
    candidates += [(f"story-{x.pk}", f"Story {x.key}", x.text) for x in stories.order_by("id")]
    return [Hold(*one, contacts) for one in candidates if (contacts := find_contacts(one[2]))]


@transaction.atomic
def decide_hold(hold_id: str, *, keep: bool, decided_by: str) -> None:
    """Keep the text as it is, or leave its whole sequence or story out."""
    if hold_id not in (waiting := [hold.id for hold in find_holds()]):
        raise unknown("held answer", hold_id, waiting)
    kind, _, pk = hold_id.partition("-")
    if keep:
        Clearance.objects.create(**{f"{kind}_id": pk}, decided_by=decided_by)
    elif kind == "step":
        set_included(Sequence.objects.filter(steps=int(pk)), False)
    else:
        set_included(Story.objects.filter(pk=pk), False)
