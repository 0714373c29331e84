"""What a person has said about a span of a story, and how that applies to any mapping of it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from textmapping.stories.mentions import (
    LAYERS,
    EventMention,
    Layer,
    MappedStory,
    Mention,
    MentionKind,
    ParticipantMention,
    Span,
)

AnyMention = TypeVar("AnyMention", bound=Mention)
Words = dict[str, tuple[str | None, str | None]]
"""Each story word with its pattern's word, under their `entailments.word_key`."""
BLANK = {"events": EventMention(0, 0), "participants": ParticipantMention(0, 0)}
DOUBTFUL = 0.5
"""The confidence of a type that comes from a person, who has not vouched for it as it is now."""


class ClosedShape(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class NamesType(ClosedShape):
    """A statement that names a type also records where its author found that type."""

    version: int | None = None
    """The number of the script version that the author saw."""
    imported: bool = False
    """Whether the type is a name from an InScript file, and so belongs to no version."""


class Labelled(NamesType):
    """This span is a mention with this label."""

    says: Literal["labelled"] = "labelled"
    layer: Layer
    span: Span
    type: str | None
    kind: MentionKind
    was: Span | None = None
    """The span that it had before it was resized."""
    former_label: str | None = Field(default=None, exclude=True)
    """What the type was called then, if it now says something else. This is never stored."""


class Removed(ClosedShape):
    """This span is no mention."""

    says: Literal["removed"] = "removed"
    layer: Layer
    span: Span


class Chained(ClosedShape):
    """This participant mention names the same thing as another, or as none."""

    says: Literal["chained"] = "chained"
    span: Span
    to: Span | None


class Compared(NamesType):
    """This span mentions this event, and its words relate to this pattern's by these labels."""

    says: Literal["compared"] = "compared"
    span: Span
    type: str
    pattern: str | None
    labels: dict[str, str] = {}
    """The keys are those of `entailments.word_key`."""
    words: Words | None = None
    """The pairs that the author saw. Erasure blanks a pattern's word that nobody else used."""
    by_model: dict[str, tuple[str, str]] = {}
    """The labels that the author left as a chat model gave them, each with that model."""


Statement = Annotated[Labelled | Removed | Chained | Compared, Field(discriminator="says")]
_STATEMENTS: TypeAdapter[list[Statement]] = TypeAdapter(list[Statement])


def dump_statements(statements: Iterable[Statement]) -> list[dict[str, Any]]:
    return [statement.model_dump(mode="json") for statement in statements]


def load_statements(rows: list[dict[str, Any]]) -> list[Statement]:
    return _STATEMENTS.validate_python(rows)


def apply_statements(mapped: MappedStory, statements: Sequence[Statement]) -> MappedStory:
    """Applies them in order. The story's mentions may not be those that their authors saw."""
    if not statements:
        return mapped
    layers: dict[Layer, list[Any]] = {layer: list(mapped.mentions(layer)) for layer in LAYERS}
    for statement in statements:
        match statement:
            case Labelled(layer=layer):
                _label(layers[layer], statement)
            case Removed(layer=layer, span=span):
                _take(layers[layer], layer, span)
            case Chained():
                _chain(layers["participants"], statement)
            case Compared():
                _hold_type(layers["events"], statement)
    events, participants = (tuple(sorted(layer, key=span_of)) for layer in layers.values())
    return with_events(replace(mapped, participants=participants), events)


def with_events(mapped: MappedStory, events: Iterable[EventMention]) -> MappedStory:
    """Replaces the event mentions. An event that they tell of is no longer implied."""
    events = tuple(events)
    told = {mention.type for mention in events}
    implied = tuple(one for one in mapped.implied if one.type not in told)
    return replace(mapped, events=events, implied=implied)


def span_of(mention: Mention) -> Span:
    return mention.start, mention.end


def clash(layer: Layer, span: Span, other: Span) -> bool:
    """Event mentions may not overlap, and participant mentions may not share their last word."""
    if layer == "participants":
        return span[1] == other[1]
    return span[0] < other[1] and other[0] < span[1]


def clashing(mentions: Iterable[AnyMention], layer: Layer, span: Span) -> list[AnyMention]:
    return [one for one in mentions if clash(layer, span, (one.start, one.end))]


def _take(mentions: list[Mention], layer: Layer, span: Span, spare: bool = False) -> list[Mention]:
    """Removes the mention with this span, or else those that stand in its place by now.

    With `spare`, confirmed mentions with another span stay.
    """
    near = clashing(mentions, layer, span)
    taken = [one for one in near if span_of(one) == span]
    taken = taken or [one for one in near if not (spare and one.confirmed)]
    for mention in taken:
        mentions.remove(mention)
    return taken


def _label(mentions: list[Mention], statement: Labelled) -> None:
    layer, (start, end), was = statement.layer, statement.span, statement.was
    before = _take(mentions, layer, was) if was else []
    # InScript labels both a phrase and its head, and either may grow to the left.
    spare = layer == "participants" and any(span_of(x) == was and x.end == end for x in before)
    before += [*_take(mentions, layer, statement.span, spare), BLANK[layer]]
    holds = statement.former_label is None
    label: dict[str, Any] = {"type": statement.type, "kind": statement.kind, "confirmed": holds}
    label |= {"model": None} if layer == "events" else {}
    confidence = 1.0 if holds else DOUBTFUL
    mentions.append(replace(before[0], start=start, end=end, confidence=confidence, **label))


def _hold_type(mentions: list[EventMention], statement: Compared) -> None:
    """Entailment labels are about one event, so a later mapping may not choose another."""
    for mention in clashing(mentions, "events", statement.span)[:1]:
        if not mention.confirmed and mention.type != statement.type:
            held = replace(mention, type=statement.type, kind=MentionKind.SCRIPT, model=None)
            mentions[mentions.index(mention)] = replace(held, confidence=DOUBTFUL)


def _chain(mentions: list[ParticipantMention], statement: Chained) -> None:
    def put(span: Span, chain: int | None) -> None:
        for index, mention in enumerate(mentions):
            if mention.end == span[1]:
                mentions[index] = replace(mention, chain=chain)

    if statement.to is None:
        put(statement.span, None)
    elif others := clashing(mentions, "participants", statement.to):
        used = [mention.chain for mention in mentions if mention.chain is not None]
        known = (other.chain for other in others if other.chain is not None)
        chain = next(known, max(used, default=-1) + 1)
        put(statement.to, chain)
        put(statement.span, chain)
