"""Finding a survey's consent columns and reading them. Only a recognised yes lets a row in."""

import json
import re
from collections.abc import Collection, Mapping
from enum import Enum, auto
from typing import Any

from acquisition.corpus.lists import is_json, is_no_step
from acquisition.formats.columns import Column, shortened
from acquisition.formats.step_titles import words_of
from loomcore.messages.refusal import Place

TAKING_PART = r"take part|taking part|participa(?:te|ting|tion|r)|participer|teil(?:zu)?n[ae]hme\w*"
CONSENT = re.compile(
    r"consen[ts]|einwillig|einverst|zustimm|toestemming|samty[ck]|souhlas|\bzg[oa]d|\bicf\b"
    r"|соглас|同意|동의|kabul ed"
    r"|\b(?:agree|willing|happy|wish|want|like to|choose|will you|stimme\w*|möchten|ac?cept\w*)\b"
    rf".{{0,60}}\b(?:{TAKING_PART})\b"
    r"|^(?:i |do you )?(?:agree|accept)(?:ment|d)?$"
)
PERHAPS_CONSENT = re.compile(
    rf"\b(?:{TAKING_PART}|permission|delta|deel(?: te )?nemen)\b"
    r"|\b(?:use|store|share|publish)\w* (?:\w+ )?(?:data|answers|responses)\b|\bbeing used\b"
)
PERHAPS_AT_THE_START = re.compile(
    r"\b(?:agree|accept|allow|proceed|continue|understand|have read|privacy|gdpr)\b"
    r"|data protection|datenschutz"
)
NEGATED = re.compile(
    r"\b(?:(?<!can )(?<!may )withdraw|revoke|refuse|decline|^no|^non|^i do not|without)\b"
    r"(?: \w+)? consent|consent (?:withdrawn|refused|declined)$"
)
OTHER_PURPOSE = (
    r"(?:re ?)?[ck]onta[ck]t\w*|future|further|follow ?up|news\w*|mailing|e ?mail\w*"
    r"|marketing|again|(?:an)?other|more|interview|raffle|prize|draw|lottery|results|audio|video|photo\w*"
)
FOR_ANOTHER_PURPOSE = re.compile(
    rf"(?:consent|agree|{TAKING_PART})(?: (?:to|in|for|be|being|us|an?|the|sent"
    r"|receive|receiving|our|enter|entered|into))*"
    rf" (?:{OTHER_PURPOSE})\b|^(?:{OTHER_PURPOSE}) consent$"
)
MAX_WORDS_OF_ONE_QUESTION = 25
"""A longer text is the consent form itself, which mentions contact details and much else."""
MAX_WORDS_OF_A_NEGATION = 12
ABOUT_THE_FORM = re.compile(
    r"^(?:\w+ ){1,3}(?:date|time|timestamp|version|name|signature|complete|do)$"
    r"|(?:first click|last click|click count|page submit)$"
)
OPTION = re.compile(r".*(?:: | - |\[|\(choice=|___)([^\])]*)[\])]?", re.DOTALL)
"""The answer that a column stands for, where each has its own."""
YES = re.compile(
    r"(?:yes|ja|oui|s[iíì]|sim|tak|ano|igen|evet|да|はい|是|네|예)\b.*"
    r"|y|true|wahr|vrai|1|1 0|x|on|ok|checked|selected"
    r"|我?同意(?:します|する)?|ich (?:stimme zu|willige ein)|einverstanden|acepto|j accepte"
    r"|(?:i )?(?:have read .*)?(?:do )?(?:give (?:my )?)?(?:agree|consent|accept)(?:e?d)?\b.*"
)
NO = re.compile(
    r"(?:no(?! problem)|nein|non|não|nie|ne|nee|nej|hayır|нет|いいえ|否)\b.*"  # noqa: RUF001
    r"|n|false|falsch|faux|0|0 0|off|unchecked|我?不同意|同意しない|ich stimme nicht zu"
    r"|(?:i )?(?:do not|don t|did not|not|disagree|decline|refuse|withdraw)(?:e?d)?\b.*"
)
RESERVATION = re.compile(
    r"\b(?:but|only|except|unless|if|aber|mais|pero|not|no|t|nicht|refused|declined|withdrawn?)\b"
)
OWN_STATEMENT = re.compile(r"(?:yes |no )?i (?:do |do not |don t )?(consent|agree)\b")
PAGE_OF_AN_EXPERIMENT = "stimulus|question|prompt|display|screen|trial_type|task"


class AsksConsent(Enum):
    """Whether a column asks for consent to take part."""

    NO = auto()
    YES = auto()
    PERHAPS = auto()
    """It matters only if somebody said no, and then the user decides."""
    UNCLEARLY = auto()
    """It does ask, but its cells can't be taken for a yes or a no as they stand."""


def asks_for_consent(columns: list[Column], first_step: int) -> dict[int, AsksConsent]:
    """Whether each column asks for consent, which comes before `first_step` and opinions after."""
    found = {column.index: _asks(column, is_early=column.index < first_step) for column in columns}
    # Beside a column for "Yes", the one for "No" says nothing new.
    refusals = [x.index for x in columns if found[x.index] == AsksConsent.YES and _stands_for_no(x)]
    is_asked = sum(asks == AsksConsent.YES for asks in found.values()) > len(refusals)
    found |= dict.fromkeys(refusals, AsksConsent.NO if is_asked else AsksConsent.UNCLEARLY)
    if is_asked:
        found |= {x: AsksConsent.NO for x, asks in found.items() if asks == AsksConsent.PERHAPS}
    # A second consent, such as to being quoted, may or may not be a condition.
    asking = [column for column in columns if found[column.index] == AsksConsent.YES]
    is_asked_first = any(column.index < first_step for column in asking)
    particular = [
        column.index
        for column in asking
        if _is_particular(words_of(column.heading))
        or (is_asked_first and column.index > first_step)
    ]
    if len(particular) < len(asking):
        found |= dict.fromkeys(particular, AsksConsent.PERHAPS)
    return found


def is_consent_question(text: str) -> bool:
    return bool(CONSENT.search(words := words_of(text))) and not _is_aside(words)


def gives_consent(answer: str, yes: Collection[str] = ()) -> bool | None:
    """Whether the answer is a yes, or None if it is unclear. `yes` replaces the usual wordings."""
    if yes:
        named = [yes] if isinstance(yes, str) else yes
        return answer.casefold() in {one.strip().casefold() for one in named}
    if answer in ("✓", "✔", "☑"):
        return True
    if not answer or is_no_step(answer) or NO.fullmatch(words := words_of(answer)):
        return False
    return True if YES.fullmatch(words) and not RESERVATION.search(words) else None


def check_consent_in_json(fields: Mapping[str, Any], place: Place) -> None:
    for key, value in fields.items():
        answer = value if isinstance(value, str) else json.dumps(value, default=str)
        if is_consent_question(key) and not gives_consent(answer):
            raise place.refusal(
                f'The field "{shortened(key)}" asks for consent, and this person gave none. Remove '
                "their rows, or give consent a column of its own."
            )


def _asks(column: Column, *, is_early: bool) -> AsksConsent:
    words, values = words_of(column.heading), set(column.values)
    if ABOUT_THE_FORM.search(words) or _is_aside(words):
        return AsksConsent.NO
    if CONSENT.search(words) or CONSENT.search(words_of(column.question)):
        is_negated = NEGATED.search(words) and len(words.split()) < MAX_WORDS_OF_A_NEGATION
        return AsksConsent.UNCLEARLY if is_negated else AsksConsent.YES
    may_hide_it = column.is_called(PAGE_OF_AN_EXPERIMENT) and len(set(column.cells)) > 1
    if any((may_hide_it or is_json(value)) and is_consent_question(value) for value in values):
        return AsksConsent.UNCLEARLY
    verbs = {found[1] for value in values if (found := OWN_STATEMENT.match(words_of(value)))}
    if "consent" in verbs or (verbs and any(map(is_consent_question, values - {"I agree"}))):
        return AsksConsent.YES
    is_hinted = PERHAPS_CONSENT.search(words) or (is_early and PERHAPS_AT_THE_START.search(words))
    is_two_way = values <= {"1", "2"} or None not in map(gives_consent, values)
    if verbs and is_early:
        return AsksConsent.YES if is_hinted else AsksConsent.PERHAPS
    return AsksConsent.PERHAPS if is_hinted and is_two_way and values else AsksConsent.NO


def _is_particular(words: str) -> bool:
    has_object = re.search(r"\b(?:consent|agree) (?!form\b|given\b|choice\b|yes\b)[a-z]", words)
    return has_object is not None and not re.search(rf"{TAKING_PART}|\bstudy\b", words)


def _stands_for_no(column: Column) -> bool:
    option = OPTION.fullmatch(column.heading)
    is_ticked = len(set(column.values) - {"0", "Unchecked"}) < 2
    return bool(option and is_ticked and NO.fullmatch(words_of(option[1])))


def _is_aside(words: str) -> bool:
    """Whether a question asks for something else than taking part, such as later contact."""
    rest = FOR_ANOTHER_PURPOSE.sub("", words)
    is_short = len(words.split()) <= MAX_WORDS_OF_ONE_QUESTION
    is_for_this_study = re.search(
        rf"(?:{TAKING_PART})(?! in (?:\w+ )?(?:future|other))|\bthis \w+ study", rest
    )
    return is_short and rest != words and not is_for_this_study
