"""Parsing stories in batches. No spaCy object leaves this file."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from loomcore.language.parser import load_parser
from textmapping.stories.story import ParsedStory, Sentence, StoryRecord, Token

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

STORIES_IN_BATCH = 16
SENTENCE_ENDS = (".", "!", "?")
TREEBANK_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}

Spans = list[tuple[int, int]]


def parse_stories(
    stories: Iterable[StoryRecord], batch: int = STORIES_IN_BATCH
) -> Iterator[ParsedStory]:
    parser = load_parser()
    inputs = (_tokenized(story, parser) for story in stories)
    for doc, (story, spans) in parser.pipe(inputs, as_tuples=True, batch_size=batch):
        yield _as_value(story, doc, spans)


def parse_story(story: StoryRecord) -> ParsedStory:
    return next(parse_stories([story]))


def _tokenized(story: StoryRecord, parser: "Language") -> tuple["Doc", tuple[StoryRecord, Spans]]:
    """The story's words and their spans, without white space, on which the parser hangs words."""
    from spacy.tokens import Doc

    # The replacement is as long as what it replaces, so offsets hold.
    text = story.text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    for code, bracket in TREEBANK_BRACKETS.items():
        text = text.replace(code, bracket.ljust(len(code)))
    words = [word for word in parser.make_doc(text) if not word.is_space]
    spans = [_span(story.text, word.idx, len(word)) for word in words]
    starts: list[int | None] = [
        _must_start_sentence(story.text, spans, number) for number in range(len(spans))
    ]
    doc = Doc(parser.vocab, [word.text for word in words], sent_starts=starts or None)
    for token, word in zip(doc, words, strict=True):
        token.norm_ = word.norm_
    return doc, (story, spans)


def _span(text: str, start: int, length: int) -> tuple[int, int]:
    code = text[start : start + len("-LRB-")]
    return start, start + (len(code) if code in TREEBANK_BRACKETS else length)


def _must_start_sentence(text: str, spans: Spans, number: int) -> bool | None:
    """True at a paragraph or a finished line. None leaves it to the parser, as lines may wrap."""
    if number == 0:
        return True
    (start, end), (following, _) = spans[number - 1 : number + 1]
    breaks = text.count("\n", end, following)
    return breaks > 1 or (breaks == 1 and text[start:end].endswith(SENTENCE_ENDS)) or None


def _as_value(story: StoryRecord, doc: "Doc", spans: Spans) -> ParsedStory:
    tokens, sentence = [], -1
    for word, (start, end) in zip(doc, spans, strict=True):
        sentence += bool(word.is_sent_start)
        grammar = word.lemma_.lower(), word.tag_, word.pos_, word.head.i, word.dep_
        tokens.append(Token(word.i, start, end, story.text[start:end], *grammar, sentence))
    groups = groupby(tokens, key=lambda token: token.sentence)
    return ParsedStory(story, tuple(Sentence(tuple(group)) for _, group in groups))
