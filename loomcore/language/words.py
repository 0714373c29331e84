"""Splitting a text into words, and the closed word classes of English."""

import re

WORD = re.compile(r"\w+")
LETTERS = re.compile(r"[^\W\d_]+")


def split_words(text: str) -> list[str]:
    """The runs of letters, digits and underscores in a text, in any script.

    Exported names and shipped weights depend on this rule, so a change needs their migration.
    """
    return WORD.findall(text)


def folded_words(text: str) -> list[str]:
    """A text's words with their case folded, for comparing texts."""
    return split_words(text.casefold())


def plain(text: str) -> str:
    """The text without capitals and full stops, which tell writers apart and not events."""
    return " ".join(text.lower().split()).rstrip(" .!。") or text


def letter_words(text: str) -> list[str]:
    """The runs of letters alone, so that "2cups" gives "cups"."""
    return LETTERS.findall(text)


def word_set(words: str) -> frozenset[str]:
    """The set of some words that are written with spaces between them."""
    return frozenset(words.split())


DETERMINERS = word_set("the a an your my his her its our their some any each every another")
PREPOSITIONS = word_set(
    """about above across after against along among around as at before behind below beneath beside
    between by down during for from in inside into like near of off on onto out outside over past
    per through throughout to toward towards under underneath up upon via with within without"""
)
CONJUNCTIONS = word_set("and or & / ,")
VERB_OPENERS = word_set(
    """i you he she we they who then first next now finally also just please not don't can could
    may might must shall should will would"""
)
"""These words stand before a verb."""
OTHER_FUNCTION_WORDS = word_set(
    """it them him me us this that these those there here what which where when whether why how
    whatever whichever whom yourself myself himself herself itself themselves ourselves oneself
    someone somebody something anyone anything everyone everything nothing somewhere else other
    others one ones two three four five six ten few several many much more most less all both half
    no enough same such own am is are was were be been being has have had do does did get gets got
    if unless until till while once since because so but than though again away apart aside ahead
    together back forth forward home too very well yet even ever almost already always never
    often soon later last right left far long early fast etc ok okay thanks goodbye hello bye either
    neither upright upside say says tells asks comes goes going arrives
    gives given"""
)
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | CONJUNCTIONS | VERB_OPENERS | OTHER_FUNCTION_WORDS
