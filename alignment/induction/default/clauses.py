"""Cutting a step into clauses at its joints: conjunctions, and the punctuation between words."""

import re
from collections import Counter
from typing import NamedTuple

from loomcore.language.words import VERB_OPENERS, word_set

JOINTS = {
    "and": word_set("and then & + und dann и затем потом"),
    "or": word_set("or / oder или"),
    "when": word_set("after before while when once until till if"),
    "comma": word_set(", ; . : -"),
}
"""English, German and Russian. Any other language is cut at this punctuation alone."""

_KIND_OF = {joint: kind for kind, joints in JOINTS.items() for joint in joints}
_TOKEN = re.compile(r"\w+|[&+/;]|,(?!\d)|[.:](?= )|(?<= )-(?= )")


class Clauses(NamedTuple):
    words: list[list[str]]
    """Each clause's words."""
    joints: Counter[str]
    """How many joints of each kind follow the first clause."""


def tokens(text: str) -> list[str]:
    """A text's words, with their case folded, and its joints."""
    return _TOKEN.findall(text.casefold())


def cut(text: str) -> Clauses | None:
    """The step's clauses, if it has several. An opening such as "first," is no clause."""
    step = tokens(text)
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
