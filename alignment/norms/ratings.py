"""A crowd's ratings of a script's events on one scale, with their intervals and reliability.

Raters see an event's label and nothing else of it. So a rating belongs to those words, and counts
for whichever event has them, in any version of the script.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from acquisition.corpus.cleaning import one_line
from acquisition.corpus.identity import text_digest
from alignment.script.structure import Script
from loomcore.files.tidy import TidyTable

SCALES = CENTRALITY, TYPICALITY = "centrality", "typicality"
LOWEST, HIGHEST = 1, 7
ANSWER_COLUMNS = ("rater", "event", "rating")
NO_ANSWERS = TidyTable(ANSWER_COLUMNS, ())


class Rating(NamedTuple):
    rater: Hashable
    label: str
    """The `label_key` of the words that the rater saw."""
    value: int


@dataclass(frozen=True, slots=True)
class EventRating:
    """`low` and `high` bound the mean's 95% t interval. With one rater, they and `sd` are NaN."""

    raters: int
    mean: float
    sd: float
    low: float
    high: float


@dataclass(frozen=True)
class Ratings:
    scale: str
    question: str
    """As the raters read it, with the ends of the scale."""
    by_event: Mapping[str, EventRating]
    """By id, in the script's order. An event that nobody rated is missing."""
    raters: int
    reliability: float | None
    """The split-half reliability of the events' means, over raters."""
    answers: TidyTable = NO_ANSWERS
    """The single ratings. Raters are numbered from 1, on each scale anew."""


def label_key(label: str) -> str:
    """Stands for a label wherever people's words may not be stored."""
    return text_digest(one_line(label).casefold())


def summarise(scale: str, question: str, script: Script, given: Iterable[Rating]) -> Ratings:
    """`given` is in the order of time, since only a person's first rating of a label counts."""
    keys = {event.id: label_key(event.label) for event in script.events}
    shown = set(keys.values())
    numbers: dict[Hashable, int] = {}
    by_label: dict[str, dict[int, int]] = defaultdict(dict)
    for one in (one for one in given if one.label in shown):
        by_label[one.label].setdefault(numbers.setdefault(one.rater, len(numbers) + 1), one.value)
    rated = {id: by_label[key] for id, key in keys.items() if key in by_label}
    rows = [(rater, id, value) for id, own in rated.items() for rater, value in own.items()]
    return Ratings(
        scale,
        question,
        {id: _event_rating(list(own.values())) for id, own in rated.items()},
        len(numbers),
        _reliability(list(by_label.values()), len(numbers)),
        TidyTable(ANSWER_COLUMNS, sorted(rows, key=lambda row: row[0])),
    )


def _event_rating(values: Sequence[int]) -> EventRating:
    # Opening a project loads this module, and needs neither arrays nor statistics.
    import numpy as np

    from alignment.norms.estimates import mean, spread

    given = np.array(values, float)
    middle, low, high = mean(given, (LOWEST, HIGHEST))
    return EventRating(len(values), middle, spread(given), low, high)


def _reliability(labels: Sequence[Mapping[int, int]], raters: int) -> float | None:
    import numpy as np

    from alignment.norms.reliability import split_half

    values = np.full((raters, len(labels)), np.nan)
    for column, own in enumerate(labels):
        values[np.subtract(list(own), 1), column] = list(own.values())
    return split_half(values) if labels else None
