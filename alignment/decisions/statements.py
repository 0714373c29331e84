"""The statements that a decision is stored as. They name steps and never hold their text.

An event is known by some of its steps, its witnesses. An `event` id only names an event that is
new, or that has no steps to know it by. Scenes name their events by id, as they follow them
wherever their steps go.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from acquisition.corpus.records import StepKey
from alignment.script.advice import Advice
from alignment.script.structure import Candidate

Keys = tuple[StepKey, ...]
PartKind = Literal["track", "scene"]


@dataclass(frozen=True, slots=True)
class Put:
    """The steps go where the witnesses are."""

    steps: Keys
    witnesses: Keys
    event: str | None
    force: Literal["move", "join", "shift"]
    """A move cancels what was said of the steps. A join keeps it. A shift binds nothing,
    and with nowhere to go it leaves them unassigned."""
    kind: Literal["place"] = "place"


@dataclass(frozen=True, slots=True)
class Separate:
    """Left steps that share an event with right ones leave it, for the new `event`."""

    left: Keys
    right: Keys
    event: str | None = None
    kind: Literal["part"] = "part"


@dataclass(frozen=True, slots=True)
class Exclude:
    """The steps are not part of the script."""

    steps: Keys
    kind: Literal["exclude"] = "exclude"


@dataclass(frozen=True, slots=True)
class Name:
    """The event has this label. With none, it takes one from its steps, or goes if it is empty."""

    witnesses: Keys
    event: str
    label: str | None
    source: StepKey | None = None
    """The step to take the label from."""
    kind: Literal["name"] = "name"


@dataclass(frozen=True, slots=True)
class Check:
    """A person has looked at these steps in their place, and perhaps at their event as a whole."""

    steps: Keys
    whole_event: bool = False
    kind: Literal["check"] = "check"


@dataclass(frozen=True, slots=True)
class Also:
    """The steps hold the witnesses' event as their second one."""

    steps: Keys
    witnesses: Keys
    event: str | None
    kind: Literal["also"] = "also"


@dataclass(frozen=True, slots=True)
class Rank:
    """The event of the first steps comes before that of the second, or they have no order."""

    first: Keys
    second: Keys
    ordered: bool
    kind: Literal["rank"] = "rank"


@dataclass(frozen=True, slots=True)
class AssignNouns:
    """The nouns belong to this participant, or to none."""

    nouns: tuple[str, ...]
    participant: str | None
    label: str = ""
    kind: Literal["cast"] = "cast"


@dataclass(frozen=True, slots=True)
class Enrol:
    """The sequences stand in this track, or the events in this scene, or in none."""

    of: PartKind
    members: tuple[str, ...]
    part: str | None
    kind: Literal["enrol"] = "enrol"


@dataclass(frozen=True, slots=True)
class NamePart:
    """The track or scene exists, and has this label. With none, it takes one from its members."""

    of: PartKind
    part: str
    label: str | None
    source: StepKey | None = None
    """The step to take a track's label from."""
    kind: Literal["name_part"] = "name_part"


@dataclass(frozen=True, slots=True)
class Dissolve:
    """The track or scene is no more, and its heir takes whatever it still holds."""

    of: PartKind
    part: str
    heir: str | None
    kind: Literal["dissolve"] = "dissolve"


@dataclass(frozen=True, slots=True)
class Rate:
    """Each step's confidence in this event, or in having none, and its other choices."""

    steps: Keys
    event: str | None
    confidences: tuple[float | None, ...]
    runners_up: tuple[tuple[Candidate, ...], ...]
    kind: Literal["rate"] = "rate"


@dataclass(frozen=True, slots=True)
class Advise:
    """The decision takes a model's advice. These steps stay in their events, but aren't bound."""

    steps: Keys
    advice: Advice
    kind: Literal["advise"] = "advise"


PartStatement = Enrol | NamePart | Dissolve
StepStatement = Put | Separate | Exclude | Name | Check | Also | Rank | Rate | Advise
Statement = StepStatement | AssignNouns | PartStatement
Statements = tuple[Annotated[Statement, Field(discriminator="kind")], ...]

_STATEMENTS: TypeAdapter[Statements] = TypeAdapter(Statements)


def dump_statements(statements: Statements) -> Any:
    return _STATEMENTS.dump_python(statements, mode="json")


def load_statements(document: Any) -> Statements:
    return _STATEMENTS.validate_python(document)


def join(steps: Keys, witnesses: Keys = (), event: str | None = None) -> Put:
    return Put(steps, witnesses, event, "join")


def shift(steps: Keys, event: str | None, witnesses: Keys = ()) -> Put:
    return Put(steps, witnesses, event, "shift")
