"""Splitting a story into sentences and tokens without the parser, to show and export it."""

import re
from collections.abc import Iterator

from textmapping.corrections.stored_form import Row, unpack_parse
from textmapping.formats.inscript import InScriptStory
from textmapping.stories.story import ParsedStory, StoryRecord

SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|$)", re.MULTILINE)
TOKEN = re.compile(r"\S+?(?=[.,!?;:]*(?:\s|$))|[.,!?;:]")


def unparsed(story: StoryRecord, reference: InScriptStory | None = None) -> ParsedStory:
    """Gives tokens that are each their own head, and have no dependency label."""
    numbers = iter(range(len(story.text)))
    sentences = _given(reference) if reference else _guessed(story.text)
    rows = [[[*token, "", next(numbers), ""] for token in one] for one in sentences if one]
    return unpack_parse(rows, story)


def _given(reference: InScriptStory) -> Iterator[list[Row]]:
    spans = reference.token_spans()
    for sentence in reference.sentences:
        yield [[*spans[x.id], x.lemma or "", x.pos or ""] for x in sentence.tokens]


def _guessed(text: str) -> Iterator[list[Row]]:
    for sentence in SENTENCE.finditer(text):
        yield [[*token.span(), "", ""] for token in TOKEN.finditer(text, *sentence.span())]


def passage_around(text: str, start: int, end: int, before: int = 0) -> tuple[str, tuple[int, int]]:
    """Gives the span's sentence with this many before it, and where the span lies in those."""
    spans = [sentence.span() for sentence in SENTENCE.finditer(text)]
    first = [0, *(begin for begin, _ in spans if begin <= start)][-1 - before :][0]
    last = next((stop for _, stop in spans if stop >= end), len(text))
    return text[first:last], (start - first, end - first)
