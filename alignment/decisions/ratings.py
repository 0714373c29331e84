"""The confidences that a model's revision gives to steps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from acquisition.corpus.records import StepKey
from alignment.decisions.statements import Rate
from alignment.script.structure import Candidate, Description, Event


class Rating(NamedTuple):
    event: str | None
    confidence: float | None
    runners_up: tuple[Candidate, ...]

    @classmethod
    def of(cls, step: Description, event: Event | None) -> "Rating":
        return cls(event.id if event else None, step.confidence, step.runners_up)


def ratings_in(said: Rate) -> Iterator[tuple[StepKey, Rating]]:
    for step, *rest in zip(said.steps, said.confidences, said.runners_up, strict=True):
        yield step, Rating._make((said.event, *rest))


def as_statements(ratings: Iterable[tuple[StepKey, Rating]]) -> Iterator[Rate]:
    rows = defaultdict(list)
    for step, (event, confidence, runners_up) in ratings:
        rows[event].append((step, confidence, runners_up))
    for event, own in rows.items():
        steps, confidences, rivals = zip(*own, strict=True)
        yield Rate(steps, event, confidences, rivals)
