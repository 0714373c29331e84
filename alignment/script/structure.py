"""A script: paraphrase sets plus a partial order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from typing import NamedTuple

from acquisition.corpus.records import StepKey
from alignment.script.grammar import languages_of
from alignment.script.noun_use import NounUse
from alignment.script.nouns import find_nouns
from loomcore.language.languages import common_language


class Candidate(NamedTuple):
    """Another event that a step may belong to."""

    event: str
    probability: float


@dataclass(frozen=True, slots=True)
class Description:
    """A step in its place in a script."""

    sequence: str
    position: int
    text: str
    confidence: float | None = None
    """The probability that it is in the right place, where the method gives one."""
    runners_up: tuple[Candidate, ...] = ()
    also: str | None = None
    """The second event of a step that holds two."""
    key: StepKey = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        # An edit asks for each key a dozen times.
        object.__setattr__(self, "key", StepKey(self.sequence, self.position))


@dataclass(frozen=True, slots=True)
class Event:
    """A set of steps that say the same thing."""

    id: str
    label: str
    descriptions: tuple[Description, ...]
    optional: bool = False
    label_source: StepKey | None = None
    """The step that `label` shortens. Projects store this instead, so erasing it is complete."""
    second_in: tuple[StepKey, ...] = ()
    """The steps of other events that hold this one too. `with_second_steps` derives them."""

    @property
    def keys(self) -> tuple[StepKey, ...]:
        return tuple(description.key for description in self.descriptions)

    @property
    def holders(self) -> set[str]:
        """The sequences that hold this event, as a step's main or second one."""
        own = {description.sequence for description in self.descriptions}
        return own.union(key.sequence for key in self.second_in)

    @property
    def support(self) -> int:
        return len(self.holders)


def with_second_steps(events: Iterable[Event]) -> tuple[Event, ...]:
    """The events, each knowing the steps that name it as their second."""
    events = tuple(events)
    naming = defaultdict(list)
    for step in (step for event in events for step in event.descriptions if step.also):
        naming[step.also].append(step.key)
    return tuple(replace(event, second_in=tuple(sorted(naming[event.id]))) for event in events)


@dataclass(frozen=True, slots=True)
class Edge:
    before: str
    after: str
    count: int
    """How many sequences hold both events in this order."""


@dataclass(frozen=True, slots=True)
class Participant:
    """A set of nouns that play one role, and the ids of the events that it takes part in."""

    id: str
    label: str
    nouns: tuple[str, ...]
    events: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Track:
    """One way of doing a scenario: the sequences that take it, and the ids of its own events."""

    id: str
    label: str
    sequences: tuple[str, ...]
    events: tuple[str, ...] = ()
    label_source: StepKey | None = None
    """The step that `label` shortens, as for an event."""


@dataclass(frozen=True, slots=True)
class Scene:
    """A run of the script's events, by their ids."""

    id: str
    label: str
    events: tuple[str, ...]
    is_named: bool = False
    """Whether the label was given. If not, it comes from an event's, and isn't stored."""


@dataclass(frozen=True, slots=True)
class Loop:
    """After the event `last`, people go back to `first`, which may be the same one."""

    first: str
    last: str
    count: int
    """How many sequences say so."""


@dataclass(frozen=True)
class Script:
    """A scenario's events, participants and order.

    Every step stands once: in an event or in `unassigned`. The events are listed in an order that
    agrees with the edges, which are acyclic.
    """

    scenario: str
    events: tuple[Event, ...]
    edges: tuple[Edge, ...]
    unassigned: tuple[Description, ...] = ()
    participants: tuple[Participant, ...] = ()
    alternatives: tuple[tuple[str, ...], ...] = ()
    """Groups of events of which people do one or another: paying by cash or by card."""
    provenance: Mapping[str, str | float] = field(default_factory=dict)
    """The method, its settings and the encoder's revision."""
    fixed_orders: tuple[tuple[str, str], ...] = ()
    """The ids of each two events that a decision puts in order. A path of edges joins them."""
    tracks: tuple[Track, ...] = ()
    """A sequence stands in one at most. There are none where people all do it one way."""
    scenes: tuple[Scene, ...] = ()
    loops: tuple[Loop, ...] = ()

    def placements(self) -> Iterator[tuple[Description, Event | None]]:
        for event in self.events:
            yield from ((description, event) for description in event.descriptions)
        yield from ((description, None) for description in self.unassigned)

    @cached_property
    def sequence_ids(self) -> frozenset[str]:
        return frozenset(description.sequence for description, _ in self.placements())

    @property
    def sequence_count(self) -> int:
        return len(self.sequence_ids)

    @cached_property
    def language(self) -> str:
        """The one that it was induced in, or else the one that its steps show."""
        if isinstance(stated := self.provenance.get("language"), str):
            return stated
        texts = defaultdict(list)
        for step, _ in self.placements():
            texts[step.sequence].append(step.text)
        return common_language(texts.values())

    @cached_property
    def languages(self) -> dict[str, str]:
        """The language of each sequence, without its region. They differ only in a mix."""
        steps = ((step.sequence, step.text) for step, _ in self.placements())
        return languages_of(steps, self.language)

    @cached_property
    def track_of(self) -> dict[str, int]:
        """The index of the track that owns each event. An event of several tracks has none."""
        owners = Counter(id for track in self.tracks for id in track.events)
        return {id: n for n, one in enumerate(self.tracks) for id in one.events if owners[id] == 1}

    @cached_property
    def noun_uses(self) -> dict[str, list[NounUse]]:
        """The nouns in each step's text."""
        texts = defaultdict(set)
        for step, _ in self.placements():
            texts[self.languages[step.sequence]].add(step.text)
        found = (find_nouns(texts[language], language) for language in sorted(texts))
        return {text: uses for some in found for text, uses in some.items()}

    def _repr_svg_(self) -> str:
        """Notebooks call this. Drawing builds on this module, so it is loaded by name."""
        return str(import_module("alignment.formats.drawing").draw(self, "svg"), "utf-8")
