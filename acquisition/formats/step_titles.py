"""Judging from a column's title whether it asks for steps, and for which one."""

import re
from enum import IntEnum
from typing import NamedTuple

from acquisition.corpus.ids import PART

STEP = (
    "steps?|schritte?|[ée]tapes?|etapas?|pass?os?|pas(?= [0-9])|passaggio?|stap(?:pen)?|steg|trinn?"
    "|vaihe|ko?r[oa]k[iy]?|lépés|žingsnis|adım|langkah|βήμα|шаги?|крок|步骤|ステップ|手順|단계"  # noqa: RUF001
)
ORDINALS = [
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"),
    *("tenth", "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth"),
]
CARDINALS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
IN_WORDS = {word: n for words in (ORDINALS, CARDINALS) for n, word in enumerate(words, start=1)}
NUMBERS = [
    re.compile(rf"\b(?:{STEP}) (?:no |nr |number )?(\d{{1,3}}|{'|'.join(CARDINALS)})\b"),
    re.compile(rf"\b(?:({'|'.join(ORDINALS)})|(\d{{1,3}}) (?:st|nd|rd|th))\b(?: (?:{STEP})\b)?"),
    re.compile(rf"\b(\d{{1,3}})(?: of \d+| (?:{STEP}))?(?=\D*$)"),
]
NAMES_STEPS = re.compile(rf"\b(?:{STEP})\b|步骤|手順")
ASKS_HOW = re.compile(
    r"^how$|\bhow (?:do|does|did|would|to|you)\b|\bwhat (?:do|would|did|you|happens|comes)\b"
    r"|\b(?:actions?|events?|instructions|directions|procedure|method|routine|script)\b"
)
HOW_ABROAD = re.compile(r"\b(?:wie|cómo|como|hoe|jak|как|hur|hvordan)\b|\bcomment \w+ vous\b")
REQUEST = re.compile(rf"\b(?:list|write|describe|enter|name|what)\b.* (?:{STEP})\b")
ABOUT_STEPS = re.compile(
    r"comment|feedback|remark|ingredient|\brat(?:e|ing)\b|difficult|importan|hardest"
)
NO_WRITING = re.compile(
    r"^input |^example|\bwhich of\b|\ball that apply\b"
    r"|\b(?:tick|select|check|choose) (?:all|each)\b"
)
GOES_ON = re.compile(r"\b(?:next|then|after that|last|final(?:ly)?)\b")
ONLY_GOES_ON = re.compile(rf"(?:and |what )*{GOES_ON.pattern}(?: what)?")
FURTHER_STEP = re.compile(
    rf"\b(?:first|last|next|final|other|further|more|additional) (?:{STEP})\b"
)
MAX_TITLE_LENGTH = 2_000


class Evidence(IntEnum):
    AGAINST = 0
    NONE = 1
    SOME = 2
    CLEAR = 3


class StepNumber(NamedTuple):
    before: str
    number: int
    after: str
    names_a_step: bool


def words_of(title: str) -> str:
    """The title's words and numbers in lower case: "Answer.myStep1" gives "answer my step 1"."""
    return " ".join(PART.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).casefold()))


def step_number(title: str) -> StepNumber | None:
    # A number in front counts the form's questions, unless it is all that the title has.
    title = re.sub(r"(?i)\boptional\b", "", title[-MAX_TITLE_LENGTH:])
    for words in (words_of(re.sub(r"^Q?\d+[.):] ", "", title)), words_of(title)):
        for pattern in NUMBERS:
            if found := pattern.search(words):
                digits = found[found.lastindex or 0]
                number = IN_WORDS.get(digits) or int(digits)
                before, after = words[: found.start()].strip(), words[found.end() :].strip()
                return StepNumber(before, number, after, bool(NAMES_STEPS.search(found[0])))
    return None


def asks_for_steps(text: str) -> bool:
    is_request = REQUEST.search(words_of(text[:MAX_TITLE_LENGTH]))
    return bool(is_request) and not re.search(r":\s*\w|[;|]", text)


def names_scenario(title: str, scenario: str | None) -> bool:
    """Whether the title holds the noun that ends the scenario's name."""
    noun = words_of(scenario or "").rpartition(" ")[2]
    return len(noun) > 2 and noun in words_of(title).split()


def names_only_this(title: str, scenario: str | None) -> bool:
    """Whether the title has the scenario's verb as well as its noun: "How do you make tea?"."""
    verb = words_of(scenario or "").partition(" ")[0].removesuffix("ing")[:4]
    return names_scenario(title, scenario) and f" {verb}" in f" {words_of(title)}"


def title_evidence(title: str, scenario: str | None) -> Evidence:
    words = words_of(title)
    if NO_WRITING.search(words):
        return Evidence.AGAINST
    if HOW_ABROAD.search(words) and names_scenario(title, scenario):
        return Evidence.CLEAR
    if NAMES_STEPS.search(words):
        return Evidence.SOME if ABOUT_STEPS.search(words) else Evidence.CLEAR
    asks = ASKS_HOW.search(words) or names_scenario(title, scenario)
    return Evidence.SOME if asks and not ABOUT_STEPS.search(words) else Evidence.NONE
