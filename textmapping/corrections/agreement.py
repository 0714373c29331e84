"""How far two people agree on the mentions that both have labelled."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from textmapping.corrections.statements import Compared, Labelled, Removed, Statement
from textmapping.stories.mentions import Span

NO_MENTION = "no mention"
WORDS = "words"


class Question(NamedTuple):
    subject: str
    """A layer, or WORDS."""
    anchor: int
    """Where an event starts or a participant ends, which resizing seldom changes."""
    detail: tuple[str | None, ...] = ()


class Answer(NamedTuple):
    label: str
    span: Span


def answers(statements: Iterable[Statement]) -> dict[Question, Answer]:
    """One person's last word on each question."""
    found = {}
    for one in statements:
        if isinstance(one, Labelled | Removed):
            label = NO_MENTION if isinstance(one, Removed) else one.type or one.kind.value
            anchor = one.span[one.layer == "participants"]
            found[Question(one.layer, anchor)] = Answer(label, one.span)
        elif isinstance(one, Compared):
            for word, label in one.labels.items():
                question = Question(WORDS, one.span[0], (one.type, one.pattern, word))
                found[question] = Answer(label, one.span)
    return found


def cohens_kappa(pairs: Sequence[tuple[str, str]]) -> float | None:
    """None where only one label was ever used, since chance then explains everything."""
    from sklearn.metrics import cohen_kappa_score

    if len({label for pair in pairs for label in pair}) < 2:
        return None
    return float(cohen_kappa_score(*zip(*pairs, strict=True)))
