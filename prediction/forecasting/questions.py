"""Reading a typed text as the query that a model takes."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace
from itertools import accumulate

from loomcore.messages.refusal import Refusal, unknown
from prediction.forecasting.step_lists import as_story
from prediction.forecasting.typed_text import GAP
from prediction.narrative.events import Narrative, StoryEvent, chains_of, noun_of
from prediction.narrative.extraction import narrative_from_text
from prediction.narrative.queries import Query

STAND_IN = "carried"
"""Keeps a sentence with a gap grammatical for the parser. Its event is then taken out."""
AT_SENTENCE_START = re.compile(r"(?:\A|[.!?][\"'”)]?|\n)\s*\Z")
AT_SENTENCE_END = re.compile(r"[ \t]*(?:[.!?]+|\Z|(?=[\n\"“A-Z]))")


@dataclass(frozen=True)
class Question:
    query: Query
    entities: dict[str, int]
    """By noun, all who could be the protagonist. Whoever has the most events comes first."""
    asks_for_deed: bool
    """Whether the protagonist is the gap's subject, as in "The waiter ___"."""

    @property
    def protagonist(self) -> str:
        return next(noun for noun, one in self.entities.items() if one == self.query.protagonist)


def read_question(text: str, verbs: Container[str], protagonist: str | None = None) -> Question:
    """`text` comes from `check_text`. With no gap in it, the question is what comes next."""
    query, missing = _read(as_story(text, verbs))
    if not (events := query.before + query.after):
        raise Refusal(
            "The text has no verb that tells an event. Write what someone did, in English, such "
            'as "I filled the kettle."'
        )
    entities: dict[str, int] = {}
    for chain in chains_of(events):
        entities.setdefault(noun_of(chain.entity, events), chain.entity)
    doer = None
    if missing and (subject := missing.subject) and subject.entity is not None:
        entities.setdefault(doer := subject.noun, subject.entity)
    if not entities:
        raise Refusal(f'Nobody takes part in "{events[0].text}". Say who did it, in English.')
    if (noun := (protagonist or doer or next(iter(entities))).strip().lower()) not in entities:
        raise unknown("protagonist", noun, entities)
    return Question(replace(query, protagonist=entities[noun]), entities, noun == doer)


def _read(text: str) -> tuple[Query, StoryEvent | None]:
    """Also gives the stand-in's event, where the gap is part of a sentence."""
    before, gap, after = text.partition(GAP)
    ending = AT_SENTENCE_END.match(after)
    if not gap or (ending and AT_SENTENCE_START.search(before)):
        rest = after[ending.end() :] if ending else after
        return _split(narrative_from_text(f"{before}\n\n{rest}"), before), None
    told = narrative_from_text(f"{before} {STAND_IN} {after}")
    if missing := next((x for x in told.events if x.start == len(before) + 1), None):
        told = replace(told, events=tuple(x for x in told.events if x is not missing))
        query = _split(told, before)
        return replace(query, sentences_after=query.sentences_after[1:]), missing
    return _split(narrative_from_text(f"{before}\n\n{after}"), before), None


def _split(narrative: Narrative, before: str) -> Query:
    # Sentences keep every character of the text but its white space.
    read = _ink(before)
    whole = sum(end <= read for end in accumulate(map(_ink, narrative.sentences)))
    return Query(
        tuple(event for event in narrative.events if event.start < len(before)),
        tuple(event for event in narrative.events if event.start >= len(before)),
        sentences_before=narrative.sentences[:whole],
        sentences_after=narrative.sentences[whole:],
    )


def _ink(text: str) -> int:
    return sum(map(len, text.split()))
