"""The constraints that `induce` takes. Reviewers' decisions reach a method in this form too.

They speak of steps, never of event ids, so they hold for any script. The `name` tells the user
which constraint is meant when two contradict each other.
"""

from dataclasses import dataclass

from acquisition.corpus.records import StepKey

Steps = frozenset[StepKey]


@dataclass(frozen=True, slots=True)
class Together:
    """These steps stand in one event, even if it is a single step."""

    name: str
    steps: Steps


@dataclass(frozen=True, slots=True)
class Apart:
    """No step of one side shares an event with a step of the other."""

    name: str
    left: Steps
    right: Steps


@dataclass(frozen=True, slots=True)
class NotInScript:
    """These steps are unassigned."""

    name: str
    steps: Steps


@dataclass(frozen=True, slots=True)
class Before:
    """The steps stand in two events, and a path leads from the first to the second."""

    name: str
    first: StepKey
    second: StepKey


@dataclass(frozen=True, slots=True)
class Unordered:
    """No path leads from either step's event to the other's."""

    name: str
    first: StepKey
    second: StepKey


Constraint = Together | Apart | NotInScript | Before | Unordered
