"""What of a script may not go to a chat model."""

from collections.abc import Container

from acquisition.corpus.ids import find_contacts
from alignment.script.labels import shorten
from alignment.script.structure import Event, Script


def withheld_sequences(script: Script) -> set[str]:
    """The sequences with contact details in any step. The other steps may name the person too."""
    steps = [step for step, _ in script.placements()]
    suspect = {text for text in {step.text for step in steps} if find_contacts(text)}
    return {step.sequence for step in steps if step.text in suspect}


def safe_label(event: Event, withheld: Container[str]) -> str:
    """The event's label, unless only a withheld step has those words. It may be empty."""
    sources = [step for step in event.descriptions if shorten(step.text) == event.label]
    if not find_contacts(event.label) and (
        not sources or any(step.sequence not in withheld for step in sources)
    ):
        return event.label
    others = (step for step in event.descriptions if step.sequence not in withheld)
    return next((shorten(step.text) for step in others), "")
