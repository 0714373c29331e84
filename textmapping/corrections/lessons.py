"""Choosing what a mapper should learn from reviewed stories."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from textmapping.corrections.mention_types import FormerLabels, MentionTypes
from textmapping.corrections.statements import AnyMention, Statement, apply_statements
from textmapping.stories.mentions import Layer, MappedStory, Mention, MentionKind

# These are about five stories' worth. Fewer add nothing to the script's events, and the mapper
# would know only the participant types that they happen to hold.
MIN_CONFIRMED: dict[Layer, int] = {"events": 80, "participants": 250}
MAX_IMBALANCE = 0.3


def as_reviewed(
    base: MappedStory, changed: FormerLabels, statements: Sequence[Statement]
) -> MappedStory:
    """Corrects a story as mapped to an earlier version, whose `changed` types teach nothing."""

    def checked(mention: AnyMention, layer: Layer) -> AnyMention:
        return replace(mention, confirmed=False) if (layer, mention.type) in changed else mention

    events = tuple(checked(one, "events") for one in base.events)
    participants = tuple(checked(one, "participants") for one in base.participants)
    return apply_statements(replace(base, events=events, participants=participants), statements)


def lessons(reviewed: Sequence[MappedStory], types: MentionTypes) -> list[MappedStory]:
    """Picks the stories that teach something, and restates them in this version's types."""
    events, participants = (_teaching(reviewed, layer, types) for layer in MIN_CONFIRMED)
    stories = (
        replace(story, events=tuple(own_events), participants=tuple(own_participants))
        for story, own_events, own_participants in zip(reviewed, events, participants, strict=True)
    )
    return [story for story in stories if story.is_labelled]


def _teaching(stories: Sequence[MappedStory], layer: Layer, types: MentionTypes) -> list[list[Any]]:
    found = [[_in_types(one, layer, types) for one in story.mentions(layer)] for story in stories]
    found = [mentions if _is_balanced(mentions) else [] for mentions in found]
    count = sum(one.confirmed and one.type is not None for mentions in found for one in mentions)
    return found if count >= MIN_CONFIRMED[layer] else [[] for _ in stories]


def _in_types(mention: Mention, layer: Layer, types: MentionTypes) -> Mention:
    name = mention.type and types.present(mention.type)
    if name is None or name in types.labels[layer]:
        return replace(mention, type=name)
    same = types.named(layer, name)
    return replace(mention, type=same, confirmed=mention.confirmed and same is not None)


def _is_balanced(mentions: list[Mention]) -> bool:
    """A reference in other types would teach mainly that nothing belongs to the script."""
    typed = [one.confirmed for one in mentions if one.kind == MentionKind.SCRIPT]
    untyped = [one.confirmed for one in mentions if one.kind != MentionKind.SCRIPT]
    return not (typed and untyped) or fmean(untyped) - fmean(typed) <= MAX_IMBALANCE
