"""Comparing scenario names, and making slugs of them for addresses and file names."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from functools import cache
from itertools import count

MAX_SLUG_BYTES = 120


def name_key(name: str) -> str:
    """A key that is equal for names that differ only in case, spacing or style of apostrophe."""
    plain = unicodedata.normalize("NFKC", name).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return " ".join(plain.casefold().split())


def free_slug(name: str, taken: Container[str] = ()) -> str:
    return next(slug for slug in _numbered(_slug(name)) if slug not in taken)


def free_slugs(names: Iterable[str], taken: Iterable[str]) -> Iterator[str]:
    """A slug of its own for each name, in linear time however many names are alike."""
    used, candidates = set(taken), cache(_numbered)
    for name in names:
        used.add(slug := next(one for one in candidates(_slug(name)) if one not in used))
        yield slug


def _slug(name: str) -> str:
    words = re.sub(r"\W+", "-", unicodedata.normalize("NFC", name).lower())
    return words.encode()[:MAX_SLUG_BYTES].decode(errors="ignore").strip("-") or "scenario"


def _numbered(slug: str) -> Iterator[str]:
    return (slug if number == 1 else f"{slug}-{number}" for number in count(1))
