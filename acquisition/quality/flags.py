"""What a flag is, and the flags about how an answer was given: speed, pasting and guessing."""

from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

from loomcore.language.languages import ENGLISH, language_name
from loomcore.language.words import count_words, is_unspaced

FASTEST_TYPING = 12
"""The most characters a second: about 145 words a minute, with no time to think."""
CHARACTERS_A_WORD = 5
MOST_CHARACTERS_A_PRESS = 15
"""Swiping, a suggestion or an input method brings one word at a time, which stays below this."""
MIN_LENGTH_FOR_KEYS = 80
FASTEST_CHOICE_SECONDS = 1.5
SHARE_OF_USUAL_TIME = 0.2
MIN_ANSWERS_FOR_SKILL = 10
MIN_SKILL = 0.3
ABOUT_MEANING = ("off topic", "odd order", "gibberish")


class Flag(NamedTuple):
    kind: str
    reason: str
    """This never quotes anyone, so that erasure has nothing to find here."""
    weight: float
    """How far up the review queue the flag puts the answer."""


FAILED_CHECK = Flag("failed check", "Chose another word than the attention check named.", 2)


Judge = Callable[[Sequence[str]], Flag | None]
"""A function that judges the topic and order of one answer's steps, with no others to compare."""


class Writing(NamedTuple):
    name: str
    parts: tuple[str, ...]
    """The steps of a sequence, or the sentences of a story."""
    trusted: bool = True
    """Whether others are compared with it for topic and order."""


def typed_length(text: str) -> int:
    """The keys that a text takes. An input method needs several for each character."""
    return max(len(text), CHARACTERS_A_WORD * count_words(text) * is_unspaced(text))


def flag_typing(
    length: int, pasted: int, seconds: float, usual_seconds: float, typed: int = 0
) -> list[Flag]:
    """`typed` is the `typed_length`, where that is more than the number of characters."""
    flags = []
    if seconds < max(max(length, typed) / FASTEST_TYPING, usual_seconds * SHARE_OF_USUAL_TIME):
        reason = f"{length:,} characters in {seconds:.0f} s. The median is {usual_seconds:.0f} s."
        flags.append(Flag("too fast", reason, 1))
    if pasted > length / 2:
        flags.append(Flag("mostly pasted", f"{min(pasted / length, 1):.0%} of it was pasted.", 1))
    return flags


def flag_keys(length: int, presses: int | None, typed: int = 0) -> list[Flag]:
    """Flag a text that came with too few key presses. If none were counted, that is no sign."""
    is_short = max(length, typed) < MIN_LENGTH_FOR_KEYS
    if presses is None or is_short or length < presses * MOST_CHARACTERS_A_PRESS:
        return []
    return [Flag("not typed", f"{length:,} characters came with {presses:,} key presses.", 1)]


def among_english(flags: list[Flag], language: str | None) -> list[Flag]:
    """An answer's flags among English ones, whose encoder can't judge another language."""
    if language in (None, ENGLISH):
        return flags
    reason = f"It seems to be in {language_name(str(language))}, and the others are in English."
    return [*(x for x in flags if x.kind not in ABOUT_MEANING), Flag("other language", reason, 2)]


def flag_choosing(
    seconds: Sequence[float], usual_seconds: float, known: Sequence[bool], skill: float | None
) -> list[Flag]:
    """Flag one person's choices. `known` says which known-answer items they got right."""
    flags = []
    if (own := median(seconds)) < max(FASTEST_CHOICE_SECONDS, usual_seconds * SHARE_OF_USUAL_TIME):
        reason = f"This person takes {own:.1f} s a choice. The median is {usual_seconds:.1f} s."
        flags.append(Flag("too fast", reason, 1))
    if known and (missed := known.count(False)) >= len(known) / 2:
        reason = f"This person missed {missed} of {len(known)} known-answer items."
        flags.append(Flag("known answers", reason, 2 * missed / len(known)))
    if skill is not None and len(seconds) >= MIN_ANSWERS_FOR_SKILL and skill < MIN_SKILL:
        reason = f"This person seems to guess on {1 - skill:.0%} of the items."
        flags.append(Flag("guessing", reason, 1))
    return flags
