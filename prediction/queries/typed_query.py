"""Reading a typed story or list of steps as the query that a predictor takes."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace

from loomcore.language.words import LETTERS
from loomcore.messages.refusal import Refusal, unknown
from prediction.chains.events import Narrative, StoryEvent, chains_of, noun_of
from prediction.chains.extraction import narrative_from_text, narratives_from_stories
from prediction.chains.gaps import Query, query_after
from prediction.chains.step_wording import OPENERS, step_as_sentence
from prediction.queries.typed_text import GAP, SENTENCE_BREAK
from textmapping.stories.story import StoryRecord

STAND_IN = "carried"
"""This verb keeps a sentence with a gap grammatical for the parser. Its event is taken out."""
AT_SENTENCE_START = re.compile(r"(?:\A|[.!?][\"'”)]?|\n)\s*\Z")
AT_SENTENCE_END = re.compile(r"[ \t]*(?:[.!?]+|\Z|(?=[\n\"“A-Z]))")
BULLET = re.compile(r"\A(?:[-*•]|\d+[.)])\s*")


@dataclass(frozen=True)
class TypedQuery:
    query: Query
    entities: dict[str, int]
    """All who could be the protagonist, by noun. Whoever has the most events comes first."""
    asks_for_deed: bool
    """Whether the protagonist is the gap's subject, as in "The waiter ___"."""

    @property
    def protagonist(self) -> str:
        return next(noun for noun, one in self.entities.items() if one == self.query.protagonist)


def read_query(text: str, verbs: Container[str], protagonist: str | None = None) -> TypedQuery:
    """Read a text that has passed `check_text`. If it has no gap, ask what comes next."""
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
    return TypedQuery(replace(query, protagonist=entities[noun]), entities, noun == doer)


def _read(text: str) -> tuple[Query, StoryEvent | None]:
    """Return the query, and the stand-in's event if the gap is part of a sentence."""
    before, gap, after = text.partition(GAP)
    ending = AT_SENTENCE_END.match(after)
    if not gap or (ending and AT_SENTENCE_START.search(before)):
        rest = after[ending.end() :] if ending else after
        return query_after(narrative_from_text(f"{before}\n\n{rest}"), before), None
    told = narrative_from_text(f"{before} {STAND_IN} {after}")
    if missing := next((x for x in told.events if x.start == len(before) + 1), None):
        told = replace(told, events=tuple(x for x in told.events if x is not missing))
        query = query_after(told, before)
        return replace(query, sentences_after=query.sentences_after[1:]), missing
    return query_after(narrative_from_text(f"{before}\n\n{after}"), before), None


def as_story(text: str, verbs: Container[str]) -> str:
    """Word the text's steps as in training, if half of its lines are commands like "boil water".

    The parser takes many a command for a noun, so it is helped with the `verbs` that a model knows.
    """
    pieces = [bare for x in SENTENCE_BREAK.split(text) if (bare := BULLET.sub("", x))]
    worded = {piece: found[0].lower() for piece in pieces if (found := LETTERS.match(piece))}
    possible = [piece for piece, word in worded.items() if word not in OPENERS]
    if 2 * len(possible) < len(worded):
        return text
    read = zip(possible, narratives_from_stories(StoryRecord("", x) for x in possible), strict=True)
    steps = {piece: alone for piece, alone in read if not _is_subject(worded[piece], alone)}
    commands = sum(worded[x] in verbs or _is_verb(worded[x], alone) for x, alone in steps.items())
    if not commands or 2 * commands < len(worded):
        return text
    return "\n\n".join(step_as_sentence(x) if x in steps else x for x in pieces)


def _is_subject(word: str, line: Narrative) -> bool:
    """Tell whether the line's first word is a subject, as in "Bill paid"."""
    return any(event.subject and event.subject.noun == word for event in line.events)


def _is_verb(word: str, line: Narrative) -> bool:
    return any(event.verb.partition(" ")[0] == word for event in line.events)
