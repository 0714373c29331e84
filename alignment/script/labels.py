"""Making an event's label by shortening one of its steps."""

import re
from collections.abc import Iterable, Sequence

from alignment.script.structure import Description

MAX_CHARACTERS = 40
LIST_MARK = re.compile(r"^(?:\d{1,2}[.):]|[-*•])\s+")
ASIDE = re.compile(r"\s*\([^()]*\)")
CLAUSE_END = re.compile(r"[,;:.!?]\s|\s-\s")
END_MARKS = " .,;:!?。"


def shorten(text: str) -> str:
    """The text without numbering, asides and closing marks, cut to fit a box in the graph."""
    line = " ".join(text.split())
    label = ASIDE.sub("", LIST_MARK.sub("", line)).strip(END_MARKS) or line
    return _lower_first(_cut(label))


def choose_label_sources(ranked: Iterable[Sequence[Description]]) -> list[Description]:
    """Picks from each event's steps, best first, one whose label no earlier event has taken."""
    taken: set[str] = set()
    sources = []
    for steps in ranked:
        fresh = (step for step in steps if shorten(step.text).casefold() not in taken)
        sources.append(next(fresh, steps[0]))
        taken.add(shorten(sources[-1].text).casefold())
    return sources


def _cut(label: str) -> str:
    if len(label) <= MAX_CHARACTERS:
        return label
    clause = CLAUSE_END.split(label, maxsplit=1)[0]
    if MAX_CHARACTERS // 3 <= len(clause) <= MAX_CHARACTERS:
        return clause
    return label[:MAX_CHARACTERS].rsplit(" ", 1)[0][: MAX_CHARACTERS - 1].rstrip(END_MARKS) + "…"


def _lower_first(label: str) -> str:
    if label.isupper():
        return label.lower()
    # "I" and "ATM" keep their capitals.
    return label[0].lower() + label[1:] if label[1:2].islower() else label
