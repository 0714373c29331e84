"""Reading a language as a person gives it."""

import re

import pycld2

from loomcore.language.languages import ENGLISH, SEVERAL, language_name
from loomcore.messages.refusal import Refusal

AUTOMATIC = "auto"
"""Given in place of a tag, to go by the campaigns and the answers."""
MAX_TAG_LENGTH = 20
TAG = re.compile(r"([a-z]{2,3})((?:-[a-z0-9]{1,8})*)")
OTHER_SPELLINGS = {"english": ENGLISH, "several": SEVERAL}
TWO_LETTERS = {
    **{"eng": ENGLISH, "deu": "de", "ger": "de", "fra": "fr", "fre": "fr", "spa": "es"},
    **{"zho": "zh", "chi": "zh", "jpn": "ja", "jap": "ja", "rus": "ru", "por": "pt", "ita": "it"},
}
"""Three-letter codes that people give for languages whose tags have two."""
UNDETECTED = {"nb", "nn", "ff", "sc", "se", "wa", "os", "ce", "cv", "li", "an", "kw", "nd"}
"""Two-letter tags that the detector lacks."""


def chosen_tag(given: str | None) -> str | None:
    """The tag that a person gave, or None if they left the language to be found."""
    return language_tag(given) if given and given.strip().lower() not in ("", AUTOMATIC) else None


def language_tag(given: str) -> str:
    """The tag in its usual letter case. A language's English name serves too."""
    typed = given.strip().lower().replace("_", "-")
    typed = OTHER_SPELLINGS.get(typed) or _tags_by_name().get(typed, typed)
    match = TAG.fullmatch(typed) if len(typed) <= MAX_TAG_LENGTH else None
    if not match or not _is_language(match[1]):
        raise Refusal(
            f'There is no language "{given[:40]}". Give a tag such as de, ja or pt-BR, '
            f"or {SEVERAL} for several languages."
        )
    return "-".join([TWO_LETTERS.get(match[1], match[1]), *map(_subtag, match[2].split("-")[1:])])


def _is_language(base: str) -> bool:
    """Thousands of small languages have three-letter tags, so any of those passes."""
    return len(base) == 3 or base in UNDETECTED or language_name(base) != base


def _subtag(part: str) -> str:
    return {2: part.upper(), 4: part.title()}.get(len(part), part)


def _tags_by_name() -> dict[str, str]:
    tags = {"he", "jv", *(tag for _, tag in pycld2.LANGUAGES if TAG.fullmatch(tag))}
    return {
        language_name(tag).lower(): tag
        for tag in tags
        if language_name(tag) != tag and "-" not in tag
    }
