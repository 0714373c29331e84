"""Mentions: spans of a story that are linked to a script's events and participants."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from textmapping.stories.story import ParsedStory, StoryRecord

Layer = Literal["events", "participants"]
Span = tuple[int, int]
LAYERS: tuple[Layer, ...] = ("events", "participants")
MAX_WORDS_OF_EVENT = 5
PROTAGONIST = "protagonist"
"""The participant type of the narrator, whom steps leave unsaid."""


class MentionKind(StrEnum):
    """InScript's classes of mention."""

    SCRIPT = "script"
    """One of the script's events or participants."""
    EVOKING = "evoking"
    """The activity as a whole: "I baked a cake"."""
    RELATED = "related"
    """Part of the activity, but not of its script."""
    UNRELATED = "unrelated"


class TypeScore(NamedTuple):
    type: str
    score: float


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    type: str | None = None
    """The id of an event or participant. It is None unless `kind` is SCRIPT."""
    kind: MentionKind = MentionKind.UNRELATED
    confidence: float = 1.0
    """The probability that `type` is right, also where that is None."""
    candidates: tuple[TypeScore, ...] = ()
    """The likeliest types, best first, supposing that it belongs to the script."""
    confirmed: bool = False
    """Whether a person gave or accepted this label."""


@dataclass(frozen=True, slots=True)
class EventMention(Mention):
    """A mention that starts with its verb, and may end with the verb's particle."""

    entailment: Mapping[str, Any] | None = None
    """The labels "clause" and "verb" with their evidence, as in the mentions file."""
    model: str | None = None
    """The chat model that gave its type or class. It is None once a person has."""


@dataclass(frozen=True, slots=True)
class ParticipantMention(Mention):
    """A mention that ends with its head word."""

    chain: int | None = None
    """The number of its coreference chain. A story's mentions that share it name one thing."""


@dataclass(frozen=True, slots=True)
class ImpliedEvent:
    """An event that the story leaves unsaid."""

    type: str
    offset: int
    """Where in the text it would have been told."""
    probability: float
    """The probability that it happened all the same."""


@dataclass(frozen=True, slots=True)
class MappedStory:
    story: StoryRecord
    scenario: str | None
    """The scenario of the script that it was mapped to, or None where no script fits."""
    events: tuple[EventMention, ...] = ()
    participants: tuple[ParticipantMention, ...] = ()
    implied: tuple[ImpliedEvent, ...] = ()
    parse: ParsedStory | None = field(default=None, compare=False, repr=False)
    """The parse that the mapper made. Stories read from files have none."""

    @property
    def is_labelled(self) -> bool:
        return any(mention.confirmed for mention in (*self.events, *self.participants))

    def mentions(self, layer: Layer) -> tuple[Mention, ...]:
        return self.events if layer == "events" else self.participants

    def text_of(self, mention: Mention) -> str:
        return self.story.text[mention.start : mention.end]

    def chains(self) -> list[tuple[ParticipantMention, ...]]:
        chains: dict[int, list[ParticipantMention]] = {}
        for mention in self.participants:
            if mention.chain is not None:
                chains.setdefault(mention.chain, []).append(mention)
        return list(map(tuple, chains.values()))


def first_word(text: str, mention: Mention) -> Span:
    return mention.start, mention.start + len(text[mention.start : mention.end].split(" ")[0])


def last_word(text: str, mention: Mention) -> Span:
    return mention.end - len(text[mention.start : mention.end].split(" ")[-1]), mention.end
