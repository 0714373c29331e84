"""Applying statements to a mapped story, whose mentions may not be those that their author saw."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from textmapping.corrections.statements import Chained, Labelled, Removed, Statement
from textmapping.stories.mentions import (
    EventMention,
    Layer,
    MappedStory,
    Mention,
    ParticipantMention,
    Span,
)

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
