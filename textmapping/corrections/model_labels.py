"""What a chat model has said about a mention, and how that applies under people's corrections."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from textmapping.corrections.entailments import paired_words, with_model_words
from textmapping.corrections.mention_types import MentionTypes
from textmapping.corrections.statements import ClosedShape, Words, span_of, with_events
from textmapping.corrections.wordings import promoted
from textmapping.entailment.evidence import Entailment
from textmapping.stories.mentions import EventMention, MappedStory, MentionKind, Span

CONFIDENCE = {True: 0.83, False: 0.57}
"""About how often a large model's label is right, by whether it said that it was sure."""


class ModelLabel(ClosedShape):
    span: Span
    type: str | None
    kind: MentionKind
    is_sure: bool
    model: str
    version: int | None = None
    """The number of the script version that the model was shown."""
    labels: dict[str, str] = {}
    """Its entailment labels. The keys are those of `entailments.word_key`."""
    words: Words = {}
    """The pairs that those are about. Erasure blanks a pattern's word that nobody else used."""


def load_model_labels(rows: Iterable[dict[str, Any]]) -> list[ModelLabel]:
    return list(map(ModelLabel.model_validate, rows))


def dump_model_labels(labels: Iterable[ModelLabel]) -> list[dict[str, Any]]:
    return [label.model_dump(mode="json") for label in labels]


def in_force(
    labels: Iterable[ModelLabel], base: MappedStory, types: MentionTypes
) -> Iterator[ModelLabel]:
    """Restates them in these types. One rests while its event is gone or says something else.

    So does one where the mapper has found an event that the model was never offered.
    """
    mentions = {span_of(one): one for one in base.events}
    for label in labels:
        mention = mentions.get(label.span)
        if not mention or mention.type in types.events_added_since(label.version):
            continue
        if label.type is None:
            yield label
        elif ("events", label.type) in types.changed_since(label.version):
            continue
        elif (event := types.present(label.type)) in types.labels["events"]:
            yield label.model_copy(update={"type": event})


def with_model_types(mapped: MappedStory, labels: Sequence[ModelLabel]) -> MappedStory:
    if not (said := {label.span: label for label in labels}):
        return mapped

    def typed(mention: EventMention) -> EventMention:
        if mention.confirmed or not (label := said.get(span_of(mention))):
            return mention
        confidence, ranked = CONFIDENCE[label.is_sure], mention.candidates
        return replace(
            mention,
            type=label.type,
            kind=label.kind,
            confidence=confidence,
            candidates=promoted(ranked, label.type, confidence) if label.type else ranked,
            model=label.model,
        )

    return with_events(mapped, map(typed, mapped.events))


def with_model_entailments(mapped: MappedStory, labels: Sequence[ModelLabel]) -> MappedStory:
    """A label holds for the event and the pair of words that the model saw."""
    if not (said := {label.span: label for label in labels if label.labels}):
        return mapped

    def relabelled(mention: EventMention) -> EventMention:
        label, given = said.get(span_of(mention)), mention.entailment
        if not (label and given) or given["confirmed"] or label.type != mention.type:
            return mention
        present = paired_words(found := Entailment.from_json(given))
        held = (key for key in label.labels if label.words[key] == present.get(key))
        found = with_model_words(found, {key: (label.labels[key], label.model) for key in held})
        return replace(mention, entailment={**given, **found.to_json()})

    return replace(mapped, events=tuple(map(relabelled, mapped.events)))
