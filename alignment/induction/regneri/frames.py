"""A step's predicate, subject and objects, as lemmas."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from loomcore.language.parser import load_parser
from loomcore.language.wordnet import load_wordnet

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

NOUN_TAGS = ("NOUN", "PROPN")


class StepParts(NamedTuple):
    predicate: tuple[str, ...]
    """The verb, and again with its particle if it has one: "turn" and "turn_off"."""
    subject: tuple[str, ...]
    objects: tuple[str, ...]


def parse_frames(texts: Sequence[str]) -> list[StepParts]:
    """The first verb, the nouns before it and the nouns after it."""
    # The parser reads a bare "order food" as a compound noun, unless a subject comes first.
    return [_frame(parsed) for parsed in load_parser().pipe(f"I {text}" for text in texts)]


def _frame(parsed: "Doc") -> StepParts:
    words = [token for token in parsed[1:] if token.is_alpha]
    if not words:
        return StepParts((), (), ())
    verb = next((token for token in words if token.pos_ == "VERB"), words[0])
    nouns = [token for token in words if token != verb and _is_noun(token)]
    particles = (f"{_lemma(verb)}_{child.lower_}" for child in verb.children if child.dep_ == "prt")
    return StepParts(
        (_lemma(verb), *particles),
        tuple(_lemma(noun) for noun in nouns if noun.i < verb.i),
        tuple(_lemma(noun) for noun in nouns if noun.i > verb.i),
    )


def _is_noun(token: "Token") -> bool:
    if token.pos_ in NOUN_TAGS or token.is_stop:
        return token.pos_ in NOUN_TAGS
    # Without articles the tagger misses nouns ("preheat oven") that can be nothing else.
    return {sense.pos() for sense in load_wordnet().synsets(token.lower_)} == {"n"}


def _lemma(token: "Token") -> str:
    return token.lemma_.lower()
