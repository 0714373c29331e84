"""Story events and narratives, and the three ways in which the papers view them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

SUBJECT = "subject"
OBJECT = "object"

Frame = tuple[str, str, str, str]
"""An event's subject, object, preposition and prepositional object, each as a word or ""."""


class Slot(NamedTuple):
    """A verb and the protagonist's place with it. Chains hold slots, and models predict them."""

    verb: str
    """The verb with its particle and negation, such as "not take out"."""
    dependency: str
    """The protagonist's place: SUBJECT, OBJECT or a preposition."""

    @property
    def position(self) -> int:
        """The protagonist's index among the subject, object and prepositional object."""
        return {SUBJECT: 0, OBJECT: 1}.get(self.dependency, 2)

    def __str__(self) -> str:
        if self.dependency == SUBJECT:
            return f"X {self.verb}"
        return f"{self.verb} X" if self.dependency == OBJECT else f"{' '.join(self)} X"


class Triple(NamedTuple):
    """An event in the relational view of Balasubramanian et al. (2013)."""

    subject: str
    relation: str
    object: str


@dataclass(frozen=True, slots=True)
class EventArgument:
    noun: str
    """The lemma of its head. A pronoun has that of the noun it stands for, or else its own."""
    entity: int | None = None
    """The arguments of one narrative that share a number name the same thing."""
    type: str = ""
    """The script's participant that it mentions, in a mapped story."""
    source: int | None = None
    """The `start` of the event whose clause holds the noun, if that is another event."""


@dataclass(frozen=True, slots=True)
class StoryEvent:
    """A verb with its arguments in the active voice, as in Pichotta and Mooney (2014)."""

    verb: str
    """The lemma with its particle, or "be" with its adjective, such as "take out" or "be late"."""
    subject: EventArgument | None = None
    object: EventArgument | None = None
    prep_object: EventArgument | None = None
    preposition: str = ""
    negated: bool = False
    sentence: int = 0
    start: int = 0
    """The verb's offset in the story's text."""
    text: str = ""
    """The clause's own words. None of them stands in another event's text."""
    type: str = ""
    """The script's event that it tells, in a mapped story or a labelled sequence."""

    @property
    def predicate(self) -> str:
        return f"not {self.verb}" if self.negated else self.verb

    @property
    def frame(self) -> Frame:
        arguments = self.subject, self.object, self.prep_object
        subject, direct, other = (argument.noun if argument else "" for argument in arguments)
        return subject, direct, self.preposition, other

    def map_arguments(self, change: Callable[[EventArgument], EventArgument]) -> Self:
        """Return a copy in which `change` has been applied to each argument."""
        arguments = self.subject, self.object, self.prep_object
        subject, direct, other = (argument and change(argument) for argument in arguments)
        return replace(self, subject=subject, object=direct, prep_object=other)

    def arguments(self) -> Iterator[tuple[str, EventArgument]]:
        """Yield each argument with its dependency."""
        if self.subject:
            yield SUBJECT, self.subject
        if self.object:
            yield OBJECT, self.object
        if self.prep_object:
            yield self.preposition, self.prep_object

    def slot(self, entity: int | None) -> Slot | None:
        """Return the first slot that this entity fills in the event, if any."""
        for dependency, argument in self.arguments():
            if entity is not None and argument.entity == entity:
                return Slot(self.predicate, dependency)
        return None

    def triples(self) -> list[Triple]:
        subject = self.subject.noun if self.subject else ""
        found = [Triple(subject, self.predicate, self.object.noun)] if self.object else []
        if self.prep_object:
            relation = f"{self.predicate} {self.preposition}"
            found.append(Triple(subject, relation, self.prep_object.noun))
        return found or [Triple(subject, self.predicate, "")]

    def __str__(self) -> str:
        subject, *others = self.frame
        words = subject, self.predicate, *others
        return " ".join("I" if word == "i" else word for word in words if word)


@dataclass(frozen=True, slots=True)
class EntityChain:
    """The slots that one entity fills in a narrative, as in Chambers and Jurafsky (2008)."""

    entity: int
    slots: tuple[Slot, ...]
    places: tuple[int, ...]
    """The index of each slot's event in the narrative."""


@dataclass(frozen=True, slots=True)
class Narrative:
    """The events of one document: a story, or a sequence with a sentence for each step."""

    id: str
    events: tuple[StoryEvent, ...]
    sentences: tuple[str, ...] = ()
    scenario: str = ""
    from_steps: bool = False

    def chains(self) -> list[EntityChain]:
        return chains_of(self.events)

    def triples(self) -> list[Triple]:
        return [triple for event in self.events for triple in event.triples()]


def chains_of(events: Iterable[StoryEvent]) -> list[EntityChain]:
    """Return each entity's chain. The longest, or the earliest of equals, is the protagonist's.

    It comes first, and the others follow by length.
    """
    found: dict[int, dict[int, Slot]] = defaultdict(dict)
    for place, event in enumerate(events):
        for dependency, argument in event.arguments():
            if argument.entity is not None:
                found[argument.entity].setdefault(place, Slot(event.predicate, dependency))
    chains = [EntityChain(entity, tuple(one.values()), tuple(one)) for entity, one in found.items()]
    return sorted(chains, key=lambda chain: -len(chain.slots))


def noun_of(entity: int | None, events: Iterable[StoryEvent]) -> str:
    """Return the noun by which the events most often call this entity."""
    arguments = (one for event in events for _, one in event.arguments())
    nouns = Counter(one.noun for one in arguments if one.entity == entity and one.noun)
    return max(nouns, key=nouns.__getitem__, default="")


def event_of(slot: Slot, protagonist: EventArgument, frame: Frame = ("", "", "", "")) -> StoryEvent:
    """Build the event with the protagonist in its slot, and the frame's nouns in the others."""
    subject, direct, preposition, other = frame
    named = [EventArgument(noun) if noun else None for noun in (subject, direct, other)]
    named[slot.position] = protagonist
    if slot.dependency not in (SUBJECT, OBJECT):
        preposition = slot.dependency
    verb = slot.verb.removeprefix("not ")
    return StoryEvent(verb, named[0], named[1], named[2], preposition, verb != slot.verb)
