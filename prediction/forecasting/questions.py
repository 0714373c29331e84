"""Reading a typed text as the query that a model takes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from loomcore.refusal import Refusal, unknown
from prediction.forecasting.typed_text import GAP, SENTENCE_BREAK
from prediction.narrative.events import Narrative, StoryEvent, chains_of, noun_of
from prediction.narrative.extraction import (
    narrative_from_text,
    narratives_from_stories,
    step_as_sentence,
)
from prediction.narrative.queries import Query
from textmapping.stories.story import Story

STAND_IN = "carried"
"""Keeps a sentence with a gap grammatical for the parser. Its event is then taken out."""
AT_SENTENCE_START = re.compile(r"(?:\A|[.!?][\"'”)]?|\n)\s*\Z")
AT_SENTENCE_END = re.compile(r"[ \t]*(?:[.!?]+|\Z|(?=[\n\"“A-Z]))")
BULLET = re.compile(r"\A(?:[-*•]|\d+[.)])\s*")


def read_query(text: str, protagonist: str | None = None) -> Query:
    """`text` comes from `check_text`. With no gap in it, the query asks what comes next."""
    query = _query_of(text)
    if steps := _as_steps(text, query):
        query = _query_of(steps)
    if not (events := query.before + query.after):
        raise Refusal(
            "The text has no verb that tells an event. Write what someone did, in English, such "
            'as "I filled the kettle."'
        )
    if not (entities := entities_of(query)):
        raise Refusal(f'Nobody takes part in "{events[0].text}". Say who did it.')
    if protagonist:
        known = {noun.casefold(): entity for noun, entity in entities.items()}
        if (wanted := protagonist.strip().casefold()) not in known:
            raise unknown("protagonist", protagonist, entities)
        return replace(query, protagonist=known[wanted])
    return query


def entities_of(query: Query) -> dict[str, int]:
    """Whom a prediction can be about, by noun, the most often named first."""
    events = query.before + query.after
    found: dict[str, int] = {}
    for chain in chains_of(events):
        noun = noun_of(chain.entity, events)
        found.setdefault("I" if noun == "i" else noun, chain.entity)
    return found


def _query_of(text: str) -> Query:
    before, gap, after = text.partition(GAP)
    ending = AT_SENTENCE_END.match(after)
    if not gap or (ending and AT_SENTENCE_START.search(before)):
        rest = after[ending.end() :] if ending else after
        return _split(narrative_from_text(f"{before}\n\n{rest}"), before, in_sentence=False)
    filled = f"{before} {STAND_IN} {after}"
    return _split(narrative_from_text(filled), before + " ", in_sentence=True)


def _split(narrative: Narrative, before: str, *, in_sentence: bool) -> Query:
    gap, sentences = len(before), narrative.sentences
    # Sentences keep every character of the text but its white space.
    ends, read = accumulate(map(_ink, sentences)), _ink(before)
    whole = sum(end <= read for end in ends)
    missing = next((x for x in narrative.events if in_sentence and x.start == gap), None)
    events = [event for event in narrative.events if event is not missing]
    return Query(
        tuple(event for event in events if event.start < gap),
        tuple(event for event in events if event.start >= gap),
        _protagonist(events, missing),
        sentences[:whole],
        sentences[whole + in_sentence :],
    )


def _protagonist(events: Sequence[StoryEvent], missing: StoryEvent | None) -> int:
    """In "The waiter ___", the waiter, if he has another event. Else whoever has the most."""
    entities = [chain.entity for chain in chains_of(events)]
    named = missing.subject.entity if missing and missing.subject else None
    return named if named is not None and named in entities else next(iter(entities), 0)


def _ink(text: str) -> int:
    return sum(map(len, text.split()))


def _as_steps(text: str, query: Query) -> str | None:
    """A list of commands, such as "boil water", told as a story. None for any other text."""
    pieces = [bare for x in SENTENCE_BREAK.split(text) if (bare := BULLET.sub("", x))]
    worded = [piece for piece in pieces if any(map(str.isalpha, piece))]
    if 2 * sum(event.subject is not None for event in query.before + query.after) > len(worded):
        return None
    read = narratives_from_stories(Story("", piece.replace(GAP, STAND_IN)) for piece in worded)
    events = {piece: one.events for piece, one in zip(worded, read, strict=True)}
    commands = {piece for piece in worded if not any(event.subject for event in events[piece])}
    if 2 * len(commands) <= len(events) or not any(events.values()):
        return None
    return "\n\n".join(step_as_sentence(x) if x in commands else x for x in pieces)
