"""Telling which language people wrote in. A language is a tag such as "de" or "pt-BR"."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

import pycld2

from loomcore.language.verbs import VERBS
from loomcore.language.words import FUNCTION_WORDS, letter_words

ENGLISH = "en"
SEVERAL = "mul"
"""The standard tag for a mix of languages."""
MIN_SHARE_OF_OTHERS, MIN_OTHERS = 0.05, 2
"""Fewer writers in other languages than this are taken for strays, or for the detector's slips."""
WRITERS_READ, CHARACTERS_READ = 2_000, 2_000
SHORT_TEXT, FEWEST_WORDS = 120, 3
TOLD_IN_SHORT_TEXTS = frozenset((ENGLISH, "de", "es", "fr", "it", "pl", "pt", "tr"))
"""The detector takes many a short English sentence for Danish, Latin or a rarer language."""
MIN_SHARE_OF_ENGLISH_WORDS = 0.45
STANDARD_TAGS = {"sco": ENGLISH, "iw": "he", "jw": "jv", "zh-Hant": "zh"}


def base_of(language: str) -> str:
    return language.split("-")[0].lower()


def is_english(language: str) -> bool:
    return base_of(language) == ENGLISH


def language_of(text: str) -> str | None:
    """The main language of a text, or None if it is too short or too odd to tell."""
    if (language := _guessed(text)) is None or len(text) >= SHORT_TEXT or not _is_latin(text):
        return language
    return (
        language if language in TOLD_IN_SHORT_TEXTS and len(text.split()) >= FEWEST_WORDS else None
    )


def main_language(writings: Iterable[Iterable[str]]) -> str | None:
    """The language of most of these people's texts, each given in parts."""
    return next(iter(_languages(writings)), None)


def common_language(writings: Iterable[Iterable[str]]) -> str:
    """The language of some people's texts, or SEVERAL. It is English if nothing tells."""
    language, *others = _languages(writings) or [ENGLISH]
    return SEVERAL if others else language


def _languages(writings: Iterable[Iterable[str]]) -> list[str]:
    """The languages that count, that of the most writers first.

    A guess about one short text proves little, so the texts with one guess are read together.
    """
    texts = sorted(" ".join(parts) for parts in writings)
    sample, guessed = texts[:: len(texts) // WRITERS_READ + 1], defaultdict(list)
    for text in sample:
        guessed[_guessed(text)].append(text)
    told = {tag: own for tag, own in guessed.items() if tag and language_of(" ".join(own)) == tag}
    if not told:
        return list(filter(None, [language_of(" ".join(sample))]))
    main, *others = sorted(told, key=lambda tag: (-len(told[tag]), tag != ENGLISH, tag))
    strays = sum(len(told[tag]) for tag in others)
    is_mixed = strays >= max(MIN_OTHERS, MIN_SHARE_OF_OTHERS * (strays + len(told[main])))
    # Another alphabet is no slip of the detector, and the English encoder can't read it at all.
    is_latin = {tag: _is_latin(" ".join(own)) for tag, own in told.items()}
    return [main, *(x for x in others if is_mixed or (main == ENGLISH and not is_latin[x]))]


def _guessed(text: str) -> str | None:
    # The detector refuses control characters, and reads capitals as a poor sign.
    readable = "".join(c if c.isprintable() else " " for c in text[:CHARACTERS_READ].lower())
    is_reliable, _, ((_, tag, *_), *_) = pycld2.detect(readable, isPlainText=True)
    if not is_reliable or tag == "un":
        return None
    return ENGLISH if tag == ENGLISH or _is_terse_english(readable) else STANDARD_TAGS.get(tag, tag)


def _is_terse_english(text: str) -> bool:
    """The detector takes "get dig plant fill water" for Danish."""
    words = letter_words(text)
    known = sum(word in VERBS or word in FUNCTION_WORDS for word in words)
    return _is_latin(text) and known >= MIN_SHARE_OF_ENGLISH_WORDS * len(words)


def _is_latin(text: str) -> bool:
    return 2 * sum(map(str.isascii, text)) >= len(text)


def language_name(language: str) -> str:
    """The English name, or else the tag itself."""
    return _names().get(base_of(language), language)


@cache
def _names() -> dict[str, str]:
    known = ((STANDARD_TAGS.get(tag, tag), name) for name, tag in reversed(pycld2.LANGUAGES))
    names = {tag: name.replace("_", " ").title() for tag, name in known}
    return names | {SEVERAL: "several languages", ENGLISH: "English", "zh": "Chinese"}
