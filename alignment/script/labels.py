"""Making a label of a step's text: short, whole, and in the style of "preheat the oven"."""

import re
from functools import lru_cache

from loomcore.language.verbs import VERBS, ing_form
from loomcore.language.words import (
    CONJUNCTIONS,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    columns,
    is_unspaced,
    word_set,
)

USUAL_CHARACTERS, MAX_CHARACTERS = 40, 60
"""A label is cut to the first at the end of a clause, and only beyond the second anywhere else."""
LIST_MARK = re.compile(r"^(?:\d{1,2}[.):]|[-*•])\s+")
ASIDE = re.compile(r"\s*\([^()]*\)")
ELLIPSIS = re.compile(r"\s*(?:…|\.{2,})+\s*")
OPENING = re.compile(
    r"(?:(?:and|then|next|first|now|finally|lastly|also|please|just|i|you|we|will|would|should|must"
    r"|need to|have to),? )+",
    re.IGNORECASE,
)
CLAUSE_END = re.compile(
    r"[,;:.!?]\s|\s-\s|[。、\uff0c\uff1b]"
    r"|\s(?:because|so|but|while|until|when|once|before|after|(?:and|or|then)\s(?P<verb>\w+))\b"
)
END_MARKS = " .,;:!?。"
LOOSE_ENDS = DETERMINERS | CONJUNCTIONS | word_set("to of for with at from into is are has that")
FIRST_PERSON = {"my": "your", "myself": "yourself"}
UNSPACED_LIST_MARK = re.compile(r"^(?:\d{1,2}[.)、\uff09\uff0e](?!\d)|[①-⑳・])\s*")
UNSPACED_ASIDE = re.compile(r"\s*[(\uff08][^()\uff08\uff09]*[)\uff09]")
UNSPACED_CLAUSE_END = re.compile(r"[,;:.!?]\s|[。、\uff01\uff0c\uff1b\uff1f]")
UNSPACED_END_MARKS = END_MARKS + "…、\uff01\uff0c\uff0e\uff1a\uff1b\uff1f"
ACRONYM = re.compile(r"[A-Z]{2,4}s?|I")


@lru_cache(4096)
def shorten(text: str) -> str:
    """The text without numbering, asides, closing marks and "I" or "then" before its verb."""
    line = " ".join(text.split())
    if is_unspaced(line):
        return _shorten_unspaced(line)
    bare = ELLIPSIS.sub(", ", ASIDE.sub("", LIST_MARK.sub("", line))).strip(END_MARKS) or line
    return _cut(_in_lower_case(_without_opening(bare)))


def starts_with_verb(label: str) -> bool:
    return label.partition(" ")[0].lower() in VERBS


def scene_name(label: str, *, is_english: bool = True) -> str:
    """The name of a scene after an event: "pay for the pizza" gives "Paying for the pizza"."""
    first, space, rest = label.partition(" ")
    is_action = is_english and starts_with_verb(label)
    name = ing_form(first.lower()) + space + rest if is_action else label
    return name[:1].upper() + name[1:]


def _shorten_unspaced(line: str) -> str:
    """Such a script has marks of its own, and says more in each character."""
    bare = UNSPACED_ASIDE.sub("", UNSPACED_LIST_MARK.sub("", LIST_MARK.sub("", line)))
    label = bare.strip(UNSPACED_END_MARKS) or line
    if _fits(label, USUAL_CHARACTERS):
        return label
    clauses = [
        label[: end.start()] for end in UNSPACED_CLAUSE_END.finditer(label, 0, MAX_CHARACTERS)
    ]
    clauses = [one for one in clauses if not _fits(one, USUAL_CHARACTERS // 4)]
    if fitting := [one for one in clauses if _fits(one, USUAL_CHARACTERS)]:
        return fitting[-1]
    label = clauses[0] if clauses else label
    if _fits(label, MAX_CHARACTERS):
        return label
    ends = range(MAX_CHARACTERS - 1, 0, -1)
    return next(label[:end] + "…" for end in ends if _fits(label[:end], MAX_CHARACTERS - 1))


def _fits(label: str, characters: int) -> bool:
    return len(label) <= MAX_CHARACTERS and columns(label) <= characters


def _without_opening(text: str) -> str:
    opening = OPENING.match(text)
    rest = text[opening.end() :] if opening else text
    return rest if starts_with_verb(rest) else text


def _in_lower_case(text: str) -> str:
    """Capitals within a step may be a name's or a German noun's, so only English loses them."""
    words = (text.lower() if text.isupper() else text).split(" ")
    if starts_with_verb(text):
        named = [word for word in words[1:] if word.lower() not in FUNCTION_WORDS]
        is_title = all(word[:1].isupper() for word in named)
        words[1:] = [w.lower() if is_title and not ACRONYM.fullmatch(w) else w for w in words[1:]]
        words = [words[0].lower(), *(FIRST_PERSON.get(word, word) for word in words[1:])]
    elif words[0][1:2].islower():  # "I" and "ATM" keep their capitals.
        words[0] = words[0][0].lower() + words[0][1:]
    return " ".join(words)


def _cut(label: str) -> str:
    if len(label) <= USUAL_CHARACTERS:
        return label
    ends = (end for end in CLAUSE_END.finditer(label) if not end["verb"] or end["verb"] in VERBS)
    clauses = [
        label[: end.start()].rstrip(END_MARKS) for end in ends if end.start() < MAX_CHARACTERS
    ]
    clauses = [clause for clause in clauses if len(clause) >= USUAL_CHARACTERS // 4]
    if fitting := [clause for clause in clauses if len(clause) <= USUAL_CHARACTERS]:
        return fitting[-1]
    if clauses or len(label) <= MAX_CHARACTERS:
        return clauses[0] if clauses else label
    return _before_last_phrase(label)


def _before_last_phrase(label: str) -> str:
    words = label[: MAX_CHARACTERS + 1].split(" ")[:-1]
    starts = [i for i, word in enumerate(words) if i > 1 and word in PREPOSITIONS - {"of"}]
    words = words[: starts[-1]] if starts else words
    while len(words) > 1 and words[-1] in LOOSE_ENDS:
        words.pop()
    return " ".join(words).rstrip(END_MARKS) or label[:MAX_CHARACTERS]
