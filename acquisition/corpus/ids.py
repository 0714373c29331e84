"""Which ids and contact details can name a person, and what a release calls each sequence.

No list of personal ids can be complete, so a project keeps only the shapes that name nobody.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import count

from acquisition.corpus.records import MODEL_WRITTEN, LinkRecord, StepKey, is_model_written

MAX_DIGITS = 5
"""The most digits of a harmless id. Phone and student numbers have more."""
MAX_NUMBERS = 2
"""The most separate numbers in a harmless id. A date of birth has more."""
# Unlike words, the parts of an id or a title end where letters and digits meet, as in "step1".
PART = re.compile(r"\d+|[^\W\d_]+")
SHAPE = re.compile(r"[^\W_]+(?:[-_. ][^\W_]+)*")
# One letter is an initial at most. With five digits it is a student number.
LETTER_AND_NUMBER = re.compile(r"(?<![^\W\d_])[a-z][-_. ]?[1-9][0-9]{4}")
COUNTING_WORDS = {
    *("case", "id", "item", "no", "nr", "row", "sample", "test", "train", "trial"),
    *("answer", "doc", "document", "esd", "response", "script", "seq", "sequence"),
    *("stories", "story", "text"),
    *("participant", "person", "pp", "ppt", "resp", "respondent", "sub", "subj", "subject"),
    *("user", "worker"),
}
DRAFTED = re.compile(rf"{MODEL_WRITTEN}-[0-9a-f]{{8}}")
"""The id of a draft's sequence, which is a digest of its steps."""
DESCRIPT_ID = re.compile(r"[12]-(?:0|[1-9][0-9]{0,2})")
# A Qualtrics response, a UUID or CloudResearch id, and our own reference.
RANDOM_ID = re.compile(r"R_[a-z0-9]{15}|(?:[0-9a-f]{4}-?){8}|c[0-9a-f]{12}", re.IGNORECASE)
# Such as annotator001, which has the shape of a Mechanical Turk id.
NUMBERED = re.compile(r"[A-Za-z]+\d+")
MOST_IN_A_SCENARIO = 5
"""An id with more texts than this in one scenario is rather a study's than a person's."""
AT = r" ?[@\N{FULLWIDTH COMMERCIAL AT}] ?| ?[\[(]at[\])] ?"
DOT = r"\.| ?[\[(]dot[\])] ?| dot "
EMAIL = re.compile(
    rf"(?<![\w.+-])[\w.+-]+(?:(?:{AT}| at (?=[\w-]+ dot ))[\w-]+(?:(?:{DOT})[^\W\d][\w-]*)+"
    r"|@[^\W\d][\w-]{2,})",
    re.IGNORECASE,
)
PHONE = re.compile(r"[+(]{0,2}\d(?:[ ()./\u2010-\u2015\u2009\u202f-]{0,3}\d){6,}")
DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}")
# Prolific's and Mechanical Turk's, which people paste in to be sure of their pay.
PLATFORM_ID = re.compile(r"\b(?:[0-9a-f]{24}|A(?=[A-Z]{0,12}\d)[0-9A-Z]{11,20})\b")


def is_harmless(file_id: str, scenario: str) -> bool:
    """Whether the id is a small number, with at most one letter and words for what it counts.

    Such are 17, P001, 1-17, sub-04 and, in the scenario "making tea", tea_001.
    """
    if DRAFTED.fullmatch(file_id):
        return True
    name = file_id.lower()
    if not SHAPE.fullmatch(name) or LETTER_AND_NUMBER.search(name):
        return False
    name, known = name.removeprefix(MODEL_WRITTEN), _words_of(scenario)
    parts = [part for part in PART.findall(name) if part not in known]
    numbers = [part.lstrip("0") for part in parts if part.isdecimal()]
    letters = "".join(part for part in parts if not part.isdecimal())
    is_small = len(numbers) <= MAX_NUMBERS and sum(map(len, numbers)) <= MAX_DIGITS
    # One character of another script can be a whole name.
    return is_small and len(letters) <= 1 and letters.isascii()


def is_harmless_among(total: int, file_id: str, scenario: str) -> bool:
    """Whether the id is harmless, or is a number no higher than the `total` of sequences."""
    is_counted = file_id.isascii() and file_id.isdigit() and int(file_id) <= total
    return is_counted or is_harmless(file_id, scenario)


def is_unique_id(name: str) -> bool:
    """Whether no two people can have this id, whichever files they are in."""
    if RANDOM_ID.fullmatch(name):
        return True
    return not NUMBERED.fullmatch(name) and any(map(names_a_person, (name.lower(), name.upper())))


def mark_of(file_id: str) -> str:
    """The prefix that a replacement for this id keeps, so that a model's sequence stays marked."""
    return f"{MODEL_WRITTEN}-" if is_model_written(file_id) else ""


class FreshIds:
    """Hands out the lowest numbers that are free."""

    def __init__(self, taken: Container[str], pattern: str = "{}") -> None:
        self._taken, self._pattern = taken, pattern
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))

    def instead_of(self, file_id: str) -> str:
        mark = mark_of(file_id)
        names = (mark + self._pattern.format(number) for number in self._numbers[mark])
        return next(name for name in names if name not in self._taken)


def release_ids(ids: Iterable[str]) -> dict[str, str]:
    """Number a scenario's sequences, which come in the order in which they were added.

    Those that are left out count too, so a sequence has the same number in every release.
    """
    return {
        name: name if DESCRIPT_ID.fullmatch(name) else f"{mark_of(name)}{number}"
        for number, name in enumerate(ids, start=1)
    }


def renamed_link(link: LinkRecord, new_id: Callable[[str], str]) -> LinkRecord:
    step = StepKey(new_id(link.step.sequence), link.step.position)
    return replace(link, step=step, other_sequence=new_id(link.other_sequence))


def find_contacts(text: str) -> list[str]:
    """The contact details and platform ids in a text. A person checks each, so this errs widely."""
    numbers = [found for found in PHONE.findall(text) if not DATE.fullmatch(found)]
    return EMAIL.findall(text) + PLATFORM_ID.findall(text) + numbers


def names_a_person(text: str) -> bool:
    return bool(EMAIL.fullmatch(text) or PLATFORM_ID.fullmatch(text))


@lru_cache(maxsize=64)
def _words_of(scenario: str) -> set[str]:
    return COUNTING_WORDS.union(PART.findall(scenario.lower()))
