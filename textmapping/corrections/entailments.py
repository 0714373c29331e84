"""A story's entailment labels, with the patterns and word labels that people chose."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from textmapping.corrections.statements import Compared, Statement, span_of
from textmapping.entailment.evidence import Entailment
from textmapping.stories.mentions import EventMention, MappedStory

if TYPE_CHECKING:
    from textmapping.entailment.annotator import Annotator

Entailments = Mapping[str, Mapping[str, Any]]
"""By the start of their mention."""


def word_key(entailment: Entailment, index: int) -> str:
    """Names a word pair even after others have come or gone."""
    pair = entailment.words[index]
    if index == 0:
        return "verb"
    return str(pair.span[0]) if pair.span else f"missing {pair.participant or pair.pattern_word}"


def entail(
    mapped: MappedStory, statements: Iterable[Statement], annotator: "Annotator"
) -> Entailments:
    comparisons = [one for one in statements if isinstance(one, Compared)]
    found = {}
    for mention in annotator.annotate(with_entailments(mapped, {})).events:
        if mention.entailment:
            said = [one for one in comparisons if _is_about(one, mention)]
            chosen = _as_chosen(mapped, mention, said, annotator) if said else None
            found[str(mention.start)] = chosen.to_json() if chosen else mention.entailment
    return found


def with_entailments(mapped: MappedStory, entailments: Entailments) -> MappedStory:
    events = (replace(one, entailment=entailments.get(str(one.start))) for one in mapped.events)
    return replace(mapped, events=tuple(events))


def _is_about(statement: Compared, mention: EventMention) -> bool:
    (start, end), (first, last) = statement.span, span_of(mention)
    return statement.type == mention.type and start < last and first < end


def _as_chosen(
    mapped: MappedStory, mention: EventMention, said: list[Compared], annotator: "Annotator"
) -> Entailment | None:
    """None while the event lacks the pattern that was chosen last."""
    event, pattern = said[-1].type, said[-1].pattern
    keys = [one.key for one in annotator.patterns(event)]
    if pattern not in keys and (pattern or keys):
        return None
    if pattern is None:
        entailment = Entailment.from_json(mention.entailment or {})
    else:
        entailment = annotator.label(mapped, mention, pattern)
    labels = {key: x for one in said if one.pattern == pattern for key, x in one.labels.items()}
    for index in range(len(entailment.words)):
        if (label := labels.get(word_key(entailment, index))) in entailment.choices(index):
            entailment = entailment.with_label(index, label)
    return replace(entailment, confirmed=True)
