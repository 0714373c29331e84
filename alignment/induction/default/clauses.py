"""Cutting a step into clauses at its joints: conjunctions, and the punctuation between words."""

import re
from collections import Counter
from typing import NamedTuple

from alignment.script.grammar import single_words
from loomcore.language.languages import ENGLISH
from loomcore.language.words import HAN, KATAKANA, VERB_OPENERS, is_unspaced, word_set

JOINTS = {
    "and": word_set("and then & + und dann и затем потом"),
    "or": word_set("or / oder или"),
    "when": word_set("after before while when once until till if"),
    "comma": word_set(", ; . : -"),
}
"""Those of a scenario in English, which may have some German or Russian steps."""
OTHER_CONJUNCTIONS = {
    "ar": ("ثم", "أو"),
    "cs": ("a|pak|potom", "nebo"),
    "da": ("og|derefter", "eller"),
    "de": ("und|dann", "oder"),
    "el": ("και", "ή"),
    "es": ("y|e|luego", "o|u"),
    "fi": ("ja|sitten", "tai"),
    "fr": ("et|puis", "ou"),
    "hi": ("और|फिर", "या"),
    "hu": ("és|majd", "vagy"),
    "id": ("dan|lalu|kemudian", "atau"),
    "it": ("e|ed|poi", "o|oppure"),
    "ko": ("그리고|(?<=\\w고)|(?<=[아어여해]서)", "또는|(?<=거나)"),
    "nl": ("en|dan|daarna", "of"),
    "no": ("og|deretter", "eller"),
    "pl": ("i|oraz|potem", "lub|albo"),
    "pt": ("e", "ou"),
    "ro": ("și|apoi", "sau"),
    "ru": ("и|затем|потом", "или"),
    "sv": ("och|sedan", "eller"),
    "tr": ("ve|(?<=\\w\\w[ıiuü]p)", "veya|ya da"),  # noqa: RUF001
    "uk": ("і|й|та|потім", "або|чи"),  # noqa: RUF001
    "vi": ("và|rồi", "hoặc"),
    "ja": (f"そして|てから|て(?=[{HAN}{KATAKANA}])", "または"),
    "th": ("และ|แล้ว", "หรือ"),
    "zh": ("然后|然後|并且?|並且?|再", "或者?"),
}
"""Patterns for "and" and "or". A language that isn't here is cut at punctuation alone."""

_KIND_OF = {joint: kind for kind, joints in JOINTS.items() for joint in joints}
_TOKEN = re.compile(r"\w+|[&+/;]|,(?!\d)|[.:](?= )|(?<= )-(?= )")
_OTHER_JOINT = re.compile("([&+/;]|,(?!\\d)|[.:](?= )|(?<= )-(?= ))")
_OTHER_COMMAS = str.maketrans(dict.fromkeys("\u060c\u061b\u0964、。\uff0c\uff1a\uff1b", ", "))


class Clauses(NamedTuple):
    words: list[list[str]]
    """Each clause's words."""
    joints: Counter[str]
    """How many joints of each kind follow the first clause."""


def tokens(text: str, language: str = ENGLISH) -> list[str]:
    """A text's words, with their case folded, and its joints. Beyond English, those are signs."""
    text = text.casefold()
    if language == ENGLISH:
        return _TOKEN.findall(text)
    for pattern, sign in zip(OTHER_CONJUNCTIONS.get(language, ()), "&/", strict=False):
        # A whole word, or the empty place after an ending that joins clauses.
        whole = pattern if is_unspaced(pattern) else rf"(?:(?<!\S)|(?!\S))(?:{pattern})(?!\S)"
        text = re.sub(whole, sign, text)
    parts = _OTHER_JOINT.split(text.translate(_OTHER_COMMAS).rstrip(", "))
    return [token for part in parts for token in _words(part)]


def _words(part: str) -> list[str]:
    """The English joints are other words elsewhere: "once" is Spanish for eleven."""
    if part in _KIND_OF and not part.isalpha():
        return [part]
    return [word for word in single_words(part) if word not in _KIND_OF]


def cut(text: str, language: str = ENGLISH) -> Clauses | None:
    """The step's clauses, if it has several. An opening such as "first," is no clause."""
    step = tokens(text, language)
    if _KIND_OF.keys().isdisjoint(step):
        return None
    clauses, start = Clauses([], Counter()), 0
    for end in [n for n, token in enumerate(step) if token in _KIND_OF] + [len(step)]:
        if not VERB_OPENERS.issuperset(step[start:end]):
            clauses.words.append(step[start:end])
        if clauses.words and end < len(step):
            clauses.joints[_KIND_OF[step[end]]] += 1
        start = end + 1
    return clauses if len(clauses.words) > 1 else None
