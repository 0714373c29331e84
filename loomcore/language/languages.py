"""Telling which language people wrote in. A language is a tag such as "de" or "pt-BR"."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import islice

import pycld2

ENGLISH = "en"
SEVERAL = "mul"
"""The standard tag for a mix of languages."""
MIN_SHARE_OF_OTHERS, MIN_OTHERS = 0.05, 2
"""Fewer writers in other languages than this are taken for strays, or for the detector's slips."""
WRITERS_READ, CHARACTERS_READ = 2_000, 2_000
STANDARD_TAGS = {"iw": "he", "jw": "jv", "zh-Hant": "zh"}


def base_of(language: str) -> str:
    return language.split("-")[0].lower()


def is_english(language: str) -> bool:
    return base_of(language) == ENGLISH


def language_of(text: str) -> str | None:
    """The main language of a text, or None if it is too short or too odd to tell."""
    # The detector refuses control characters, and reads capitals as a poor sign.
    readable = "".join(c if c.isprintable() else " " for c in text[:CHARACTERS_READ].lower())
    is_reliable, _, ((_, tag, *_), *_) = pycld2.detect(readable, isPlainText=True)
    return STANDARD_TAGS.get(tag, tag) if is_reliable and tag != "un" else None


def common_language(writings: Iterable[Iterable[str]]) -> str:
    """The language of some people's texts, each given in parts. It is English if nothing tells."""
    texts = sorted(" ".join(parts) for parts in writings)
    sample = list(islice(texts, 0, None, len(texts) // WRITERS_READ + 1))
    found = Counter(filter(None, map(language_of, sample)))
    if not found:
        return language_of(" ".join(sample)) or ENGLISH
    ((language, count),) = found.most_common(1)
    others = found.total() - count
    is_mixed = others >= max(MIN_OTHERS, MIN_SHARE_OF_OTHERS * found.total()) or others == count
    return SEVERAL if is_mixed else language


def language_name(language: str) -> str:
    """The English name, or else the tag itself."""
    return _names().get(base_of(language), language)


@cache
def _names() -> dict[str, str]:
    known = ((STANDARD_TAGS.get(tag, tag), name) for name, tag in reversed(pycld2.LANGUAGES))
    names = {tag: name.replace("_", " ").title() for tag, name in known}
    return names | {SEVERAL: "several languages", "zh": "Chinese"}
