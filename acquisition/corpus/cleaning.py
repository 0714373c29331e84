"""The checks and limits of names, positions and steps, and scenarios' keys and slugs."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from functools import cache
from itertools import count

from loomcore.messages.refusal import Place

MAX_STEPS_IN_SEQUENCE = 200
MAX_STEPS_AT_ONCE = 2_000_000
MAX_STEP_LENGTH = 2_000
MAX_STORY_LENGTH = 20_000
"""The limit in characters. Mapping compares each clause of a story with each of its words."""
MAX_NAME_LENGTH = 200
# Neither XML nor PostgreSQL can hold all of these, and terminals obey some. The last is the
# no-break space, which comes with pasted text.
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\xa0]")
# Spreadsheets write whole numbers as "3.0" or "3,00".
WHOLE_NUMBER = re.compile(r"(?:[Ss]tep ?)?([0-9]{1,9})(?:[.,]0{0,2})?")
MAX_SLUG_BYTES = 120


def printable(text: str) -> str:
    return UNPRINTABLE.sub(" ", text).replace("\r\n", "\n").replace("\r", "\n").strip()


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def clean_step(text: str, place: Place) -> str:
    if len(text) > MAX_STEP_LENGTH:
        raise place.refusal(
            f"The step has {len(text):,} characters, and the limit is {MAX_STEP_LENGTH:,}. "
            "Shorten it, or look for a missing quotation mark."
        )
    return printable(text)


def check_step_count(count: int, place: Place) -> None:
    if count > MAX_STEPS_AT_ONCE:
        raise place.refusal(f"It is over the limit of {MAX_STEPS_AT_ONCE:,} steps. Split it.")


def clean_name(name: str, kind: str, place: Place) -> str:
    if len(name) > MAX_NAME_LENGTH:
        raise place.refusal(f"The {kind} is over {MAX_NAME_LENGTH} characters long. Shorten it.")
    if not (cleaned := one_line(name)):
        raise place.refusal(f"The {kind} is empty. Fill it in.")
    return cleaned


def parse_position(text: str, place: Place) -> int:
    if not (match := WHOLE_NUMBER.fullmatch(text.strip())):
        raise place.refusal(
            f'The position "{text[:40]}" is not a whole number. Number the steps 1, 2, 3.'
        )
    return int(match[1])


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
