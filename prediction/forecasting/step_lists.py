"""Telling a typed list of steps from a story."""

import re
from collections.abc import Container

from prediction.forecasting.typed_text import SENTENCE_BREAK
from prediction.narrative.events import Narrative
from prediction.narrative.extraction import narratives_from_stories
from prediction.narrative.step_wording import OPENERS, step_as_sentence
from textmapping.stories.story import Story

BULLET = re.compile(r"\A(?:[-*•]|\d+[.)])\s*")
FIRST_WORD = re.compile(r"[^\W\d_]+")


def as_story(text: str, verbs: Container[str]) -> str:
    """If half of its lines are commands such as "boil water", they are worded as in training.

    The parser takes many a command for a noun, so it is helped with the `verbs` that a model knows.
    """
    pieces = [bare for x in SENTENCE_BREAK.split(text) if (bare := BULLET.sub("", x))]
    worded = {piece: found[0].lower() for piece in pieces if (found := FIRST_WORD.match(piece))}
    possible = [piece for piece, word in worded.items() if word not in OPENERS]
    if 2 * len(possible) < len(worded):
        return text
    read = zip(possible, narratives_from_stories(Story("", x) for x in possible), strict=True)
    steps = {piece: alone for piece, alone in read if not _is_subject(worded[piece], alone)}
    commands = sum(worded[x] in verbs or _is_verb(worded[x], alone) for x, alone in steps.items())
    if not commands or 2 * commands < len(worded):
        return text
    return "\n\n".join(step_as_sentence(x) if x in steps else x for x in pieces)


def _is_subject(word: str, line: Narrative) -> bool:
    """As in "Bill paid"."""
    return any(event.subject and event.subject.noun == word for event in line.events)


def _is_verb(word: str, line: Narrative) -> bool:
    return any(event.verb.partition(" ")[0] == word for event in line.events)
