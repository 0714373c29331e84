"""What a person has said about a span of a story. It holds for any later mapping of the story."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from textmapping.stories.mentions import LAYERS as LAYERS
from textmapping.stories.mentions import (
    EventMention,
    Layer,
    MappedStory,
    Mention,
    MentionKind,
    ParticipantMention,
    Span,
)


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Labelled(Shape):
    """This span is a mention with this label."""

    says: Literal["labelled"] = "labelled"
    layer: Layer
    span: Span
    type: str | None
    kind: MentionKind
    was: Span | None = None
    """The span that it had before it was resized."""


class Removed(Shape):
    says: Literal["removed"] = "removed"
    layer: Layer
    span: Span


class Chained(Shape):
    """This participant mention names the same thing as another, or as none."""

    says: Literal["chained"] = "chained"
    span: Span
    to: Span | None


class Compared(Shape):
    """As a mention of this event, it is compared with this pattern."""

    says: Literal["compared"] = "compared"
    span: Span
    type: str
    pattern: str | None
    labels: dict[str, str] = {}
    """By `entailing.word_key`."""


Statement = Annotated[Labelled | Removed | Chained | Compared, Field(discriminator="says")]
_STATEMENTS: TypeAdapter[list[Statement]] = TypeAdapter(list[Statement])


def dump_statements(statements: Iterable[Statement]) -> list[dict[str, Any]]:
    return [statement.model_dump(mode="json") for statement in statements]


def load_statements(rows: list[dict[str, Any]]) -> list[Statement]:
    return _STATEMENTS.validate_python(rows)


AnyMention = TypeVar("AnyMention", bound=Mention)
BLANK = {"events": EventMention(0, 0), "participants": ParticipantMention(0, 0)}


def apply_statements(mapped: MappedStory, statements: Sequence[Statement]) -> MappedStory:
    if not statements:
        return mapped
    layers: dict[Layer, list[Any]] = {
        "events": list(mapped.events),
        "participants": list(mapped.participants),
    }
    for statement in statements:
        if isinstance(statement, Labelled):
            _label(layers[statement.layer], statement)
        elif isinstance(statement, Removed):
            _take(layers[statement.layer], statement.layer, statement.span)
        elif isinstance(statement, Chained):
            _chain(layers["participants"], statement)
    events, participants = (tuple(sorted(layer, key=span_of)) for layer in layers.values())
    told = {mention.type for mention in events}
    implied = tuple(one for one in mapped.implied if one.type not in told)
    return replace(mapped, events=events, participants=participants, implied=implied)


def span_of(mention: Mention) -> Span:
    return mention.start, mention.end


def clashing(mentions: Iterable[AnyMention], layer: Layer, span: Span) -> list[AnyMention]:
    """Event mentions don't overlap, and no two participant mentions share their last word."""
    start, end = span
    if layer == "participants":
        return [one for one in mentions if one.end == end]
    return [one for one in mentions if one.start < end and start < one.end]


def standing_for(mentions: Sequence[AnyMention], layer: Layer, span: Span) -> list[AnyMention]:
    """Those with this span, or else those that a later mapping has put in its place."""
    near = clashing(mentions, layer, span)
    return [one for one in near if span_of(one) == span] or [x for x in near if not x.confirmed]


def _take(mentions: list[Mention], layer: Layer, span: Span) -> list[Mention]:
    taken = standing_for(mentions, layer, span)
    for mention in taken:
        mentions.remove(mention)
    return taken


def _label(mentions: list[Mention], statement: Labelled) -> None:
    layer, (start, end) = statement.layer, statement.span
    before = _take(mentions, layer, statement.was) if statement.was else []
    before += [*_take(mentions, layer, statement.span), BLANK[layer]]
    label: dict[str, Any] = {"type": statement.type, "kind": statement.kind, "confidence": 1.0}
    mentions.append(replace(before[0], start=start, end=end, confirmed=True, **label))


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
