"""The working script that reviewers see: a stored script with the decisions applied."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from acquisition.corpus.records import StepKey
from alignment.decisions.apply import apply
from alignment.decisions.in_force import NAME, Decisions
from alignment.decisions.statements import Statements
from alignment.script.constraints import Apart, Constraint, NotInScript, Together
from alignment.script.structure import Description, Event, Script
from loomcore.messages.refusal import Refusal

DOUBTFUL_BELOW = 0.6
SURE_FROM = 0.8
MIN_SURE_SHARE = 0.7
MIN_SURE_STEPS = 5


@dataclass(frozen=True)
class WorkingScript:
    """A stored script and the decisions in force, with look-ups into what they give."""

    base: Script
    decisions: Decisions = field(default_factory=Decisions)
    is_edited: bool = False
    """Whether any decision was made or undone since `base` was stored."""

    @cached_property
    def script(self) -> Script:
        return apply(self.base, self.decisions) if self.is_edited else self.base

    def then(self, statements: Statements) -> "WorkingScript":
        """The working script after one more decision."""
        return WorkingScript(self.base, self.decisions.then([statements], statements), True)

    @cached_property
    def constraints(self) -> list[Constraint]:
        return self.decisions.constraints(self.places)

    @property
    def hints(self) -> list[Constraint]:
        """The constraints, and a model's advice, so that new steps come to the revised events."""
        advised, hints = self.decisions.advised, list(self.constraints)
        earlier: frozenset[StepKey] = frozenset()
        for event in self.script.events:
            if steps := frozenset(advised.intersection(event.keys)):
                hints += [Together(NAME, steps), Apart(NAME, steps, earlier)]
                earlier |= steps
        left_out = advised.intersection(step.key for step in self.script.unassigned)
        return [*hints, NotInScript(NAME, frozenset(left_out))] if left_out else hints

    @cached_property
    def places(self) -> dict[StepKey, tuple[Description, Event | None]]:
        return {step.key: (step, event) for step, event in self.script.placements()}

    @cached_property
    def homes(self) -> dict[StepKey, str]:
        """The id of each assigned step's event."""
        return {key: event.id for key, (_, event) in self.places.items() if event}

    def event(self, id: str) -> Event:
        if event := next((one for one in self.script.events if one.id == id), None):
            return event
        raise Refusal(f'The script has no event "{id}". Reload the page to see it as it is.')

    def events_of(self, steps: Iterable[StepKey]) -> set[str]:
        return set(filter(None, map(self.homes.get, steps)))

    @cached_property
    def recognised(self) -> set[str]:
        """The ids of the events that a reviewer has named, confirmed or ordered."""
        groups = (group for group in self.decisions.groups if group.recognised)
        return self.events_of(step for group in groups for step in group.steps)

    @cached_property
    def confirmed(self) -> set[str]:
        """The ids of the events that a reviewer has confirmed."""
        groups = (group for group in self.decisions.groups if group.confirmed)
        return self.events_of(step for group in groups for step in group.steps)


def sure_steps(event: Event) -> list[Description]:
    return [step for step in event.descriptions if (step.confidence or 0) >= SURE_FROM]


def confident_events(working: WorkingScript) -> list[Event]:
    """The unconfirmed events that are sure enough to be accepted without a look."""
    return [
        event
        for event in working.script.events
        if event.id not in working.confirmed
        and len(sure_steps(event)) >= max(MIN_SURE_STEPS, MIN_SURE_SHARE * len(event.descriptions))
    ]
