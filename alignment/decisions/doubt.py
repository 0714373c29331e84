"""Which steps need a person's look, and which events can be accepted without one."""

from alignment.decisions.working import Working
from alignment.script.structure import Description, Event

DOUBTFUL_BELOW = 0.6
SURE_FROM = 0.8
MIN_SURE_SHARE = 0.7
MIN_SURE_STEPS = 5


def sure_steps(event: Event) -> list[Description]:
    return [step for step in event.descriptions if (step.confidence or 0) >= SURE_FROM]


def confident_events(working: Working) -> list[Event]:
    """Those that nobody has confirmed yet."""
    return [
        event
        for event in working.script.events
        if event.id not in working.confirmed
        and len(sure_steps(event)) >= max(MIN_SURE_STEPS, MIN_SURE_SHARE * len(event.descriptions))
    ]
