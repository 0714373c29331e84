"""A story's entailment labels, with the patterns and word labels that people chose."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from textmapping.corrections.statements import Compared, Statement, Words, clash, span_of
from textmapping.entailment.evidence import Entailment
from textmapping.stories.mentions import EventMention, MappedStory

if TYPE_CHECKING:
    from textmapping.entailment.annotator import Annotator

Entailments = Mapping[str, Mapping[str, Any]]
"""Each entailment's JSON, under the offset at which its mention starts."""

OUTDATED = "outdated"
"""This key marks an entailment whose words have changed since a person confirmed it."""


def word_key(entailment: Entailment, index: int) -> str:
    """Names a pair of words in a way that holds after other pairs have come or gone."""
    pair = entailment.words[index]
    if index == 0:
        return "verb"
    return str(pair.span[0]) if pair.span else f"missing {pair.participant}"


def paired_words(entailment: Entailment) -> Words:
    pairs = enumerate(entailment.words)
    return {word_key(entailment, index): (pair.word, pair.pattern_word) for index, pair in pairs}


def with_model_words(entailment: Entailment, said: Mapping[str, tuple[str, str]]) -> Entailment:
    """`said` has a label and its chat model under some words' keys. People's labels stay."""
    for index, pair in enumerate(entailment.words):
        label, model = said.get(word_key(entailment, index), ("", ""))
        if label in entailment.choices(index) and not pair.confirmed:
            entailment = entailment.with_label(index, label, model)
    return entailment


def entail(
    mapped: MappedStory, statements: Iterable[Statement], annotator: "Annotator"
) -> Entailments:
    """Labels each mention of the script's events, as people have chosen or else automatically."""
    comparisons = [one for one in statements if isinstance(one, Compared)]
    found = {}
    for mention in annotator.annotate(with_entailments(mapped, {})).events:
        if mention.entailment:
            said = [one for one in comparisons if _is_about(one, mention)]
            labels = _as_chosen(mapped, mention, said, annotator) if said else mention.entailment
            found[str(mention.start)] = labels
    return found


def with_entailments(mapped: MappedStory, entailments: Entailments) -> MappedStory:
    def entailment_of(mention: EventMention) -> Mapping[str, Any] | None:
        found = entailments.get(str(mention.start))
        return found if found and found["event"] == mention.type else None

    events = (replace(one, entailment=entailment_of(one)) for one in mapped.events)
    return replace(mapped, events=tuple(events))


def _is_about(statement: Compared, mention: EventMention) -> bool:
    return statement.type == mention.type and clash("events", statement.span, span_of(mention))


def _as_chosen(
    mapped: MappedStory, mention: EventMention, said: list[Compared], annotator: "Annotator"
) -> Mapping[str, Any]:
    """A label counts as confirmed only for the words that its author saw."""
    last, automatic = said[-1], mention.entailment or {}
    keys = [one.key for one in annotator.patterns(last.type)]
    if last.pattern in keys:
        entailment = annotator.label(mapped, mention, str(last.pattern))
    elif keys or last.pattern:
        return {**automatic, OUTDATED: True}
    else:
        entailment = Entailment.from_json(automatic)
    present = paired_words(entailment)
    labels = {
        key: label
        for one in said
        for key, label in one.labels.items()
        if one.pattern == last.pattern and (one.words or present).get(key) == present.get(key)
    }
    for index in range(len(entailment.words)):
        if (label := labels.get(word_key(entailment, index))) in entailment.choices(index):
            entailment = entailment.with_label(index, label)
    seen = last.words or {}
    left = {key: one for key, one in last.by_model.items() if seen.get(key) == present.get(key)}
    entailment = with_model_words(entailment, left)
    if last.words in (None, present):
        return replace(entailment, confirmed=True).to_json()
    return replace(entailment, confirmed=False).to_json() | {OUTDATED: True}
