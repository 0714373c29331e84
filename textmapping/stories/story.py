"""A story's text, and its parse into sentences and dependency trees."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True, slots=True)
class StoryRecord:
    id: str
    text: str
    """The text as it was given. Every offset counts code points in it."""
    scenario: str = ""
    """The scenario that the story's file names, or an empty string."""


@dataclass(frozen=True, slots=True)
class Token:
    number: int
    """The token's place among the story's tokens, from 0. White space is no token."""
    start: int
    end: int
    text: str
    lemma: str
    """The lemma, in lower case."""
    tag: str
    """The Penn Treebank tag: VBD."""
    pos: str
    """The universal part of speech: VERB."""
    head: int
    """The number of the token that it depends on. A sentence's root has its own number."""
    dep: str
    """The dependency label in spaCy's English scheme: nsubj, dobj, prep, pobj."""
    sentence: int

    @property
    def word(self) -> str:
        return self.text.lower()


@dataclass(frozen=True, slots=True)
class Sentence:
    tokens: tuple[Token, ...]

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end


@dataclass(frozen=True)
class ParsedStory:
    story: StoryRecord
    sentences: tuple[Sentence, ...]

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        return tuple(token for sentence in self.sentences for token in sentence.tokens)

    def head(self, token: Token) -> Token:
        return self.tokens[token.head]

    def governor(self, token: Token) -> Token:
        """The token's head, or for a preposition's noun the head of that preposition."""
        return self.head(self.head(token) if token.dep == "pobj" else token)

    def children(self, token: Token, *deps: str) -> list[Token]:
        """The token's dependents in reading order: all of them, or those with one of `deps`."""
        return [child for child in self._children[token.number] if not deps or child.dep in deps]

    def child(self, token: Token, *deps: str) -> Token | None:
        return next(iter(self.children(token, *deps)), None)

    def ancestors(self, token: Token) -> Iterator[Token]:
        while token.head != token.number:
            yield (token := self.head(token))

    def tokens_in(self, start: int, end: int) -> list[Token]:
        """The tokens that overlap this span of the text."""
        first = bisect_right(self.tokens, start, key=lambda token: token.end)
        return list(self.tokens[first : bisect_left(self.tokens, end, key=lambda t: t.start)])

    @cached_property
    def _children(self) -> list[list[Token]]:
        children: list[list[Token]] = [[] for _ in self.tokens]
        for token in self.tokens:
            if token.head != token.number:
                children[token.head].append(token)
        return children
