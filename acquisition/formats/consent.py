"""Consent fails closed: only a recognised yes lets a row in."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from acquisition.corpus.lists import is_no_step
from acquisition.formats.columns import Column, shortened
from acquisition.formats.step_titles import words_of
from loomcore.refusal import Place

TAKING_PART = r"take part|taking part|participat\w+|teiln\w+|teilzunehmen|particip[ea]r"
CONSENT = re.compile(
    r"consent|einwillig|einverst|zustimm|toestemming|samtyk|souhlas|\bzg[oa]d|соглас|同意|동의"
    r"|\b(?:agree|willing|happy|wish|want|like|choose|stimme\w*|accept\w*)\b"
    rf".*\b(?:{TAKING_PART})\b"
)
AGREEING = re.compile(
    r"^(?:i |do you )?(?:agree|accept)(?:ment|d)?$|\bi have read\b|\b(?:wish|agree) to continue\b"
    r"|\b(?:agree to|accept) (?:the|these|our)\b"
    r"|\b(?:data protection|privacy|gdpr|datenschutz\w*)\b"
)
LATER_STUDIES = re.compile(rf"(?:{TAKING_PART}) in (?:\w+ )?(?:future|other|further|follow)")
OTHER_PURPOSE = re.compile(
    r"contact|kontakt|future|follow up|newsletter|e mail|email|marketing|audio|video|photo|prize"
)
MAX_WORDS_OF_ONE_QUESTION = 30
"""A longer text is the consent form itself, which mentions contact details and much else."""
ABOUT_THE_FORM = re.compile(
    r"\b(?:date|time|timestamp|version|name|signature|click|click count|submit|complete|do)$"
)
YES = re.compile(
    r"(?:yes|ja|oui|s[iíì]|sim|tak|ano|igen|evet|да|はい|是|네|예)\b.*"
    r"|y|true|wahr|vrai|1|1 0|x|on|ok|checked|selected"
    r"|我?同意(?:します|する)?|ich (?:stimme zu|willige ein)|einverstanden|acepto|j accepte"
    r"|(?:i )?(?:have read .*)?(?:do )?(?:give (?:my )?)?(?:agree|consent|accept)(?:e?d)?\b.*"
)
NO = re.compile(
    r"(?:no|nein|non|não|nie|ne|nee|nej|нет|いいえ|否)\b.*|n|false|falsch|faux|0|0 0|off|unchecked"
    r"|我?不同意|同意しない|ich stimme nicht zu"
    r"|(?:i )?(?:do not|don t|did not|not|disagree|decline|refuse|withdraw)(?:e?d)?\b.*"
)
RESERVATION = re.compile(
    r"\b(?:but|only|except|unless|if|aber|mais|pero|not|no|t|nicht|refused|declined|withdrawn?)\b"
)


def asks_for_consent(column: Column) -> bool:
    """By its title, or by answers such as "I consent" under a mere code."""
    words = words_of(column.heading)
    if is_consent_question(column.heading) or (AGREEING.search(words) and not _is_aside(words)):
        return not ABOUT_THE_FORM.search(words)
    answers = {words_of(value) for value in column.values}
    is_shown_to_all = len(answers) == 1 and len(column.values) == len(column.cells)
    return not _is_aside(words) and any(
        (is_consent_question(x) or re.fullmatch("i (?:do not |don t )?agree", x))
        and (NO.fullmatch(x) or not is_shown_to_all)
        for x in answers
    )


def is_consent_question(text: str) -> bool:
    return bool(CONSENT.search(words := words_of(text))) and not _is_aside(words)


def gives_consent(answer: str, yes: Collection[str] = ()) -> bool | None:
    """None if it is neither a yes nor a no. `yes` takes the place of the usual wordings."""
    if yes:
        return answer.casefold() in {
            x.strip().casefold() for x in ([yes] if isinstance(yes, str) else yes)
        }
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


def _is_aside(words: str) -> bool:
    """Whether it asks for something else than taking part, such as being contacted later."""
    rest = LATER_STUDIES.sub("future", words)
    is_short = len(rest.split()) <= MAX_WORDS_OF_ONE_QUESTION
    return is_short and bool(OTHER_PURPOSE.search(rest)) and not re.search(TAKING_PART, rest)
