"""Comparing a draft with the crowd, as two groups in one script. Each event gets one verdict."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from acquisition.corpus.records import is_model_written
from alignment.norms.observations import Values
from alignment.norms.script_norms import WRITTEN_BY, Corrections, ScriptNorms
from alignment.script.structure import Event, Script
from loomcore.language.encoder import Encoder
from prediction.generator.joining import joint_script, peoples_events
from prediction.generator.joint_groups import LEAST_RATIO, USUAL_SHARE

RARE_SHARE = 0.03
"""A new event is invented if fewer people mention it. Among many, a few steps stray into any."""
USUAL_ORDER, MIN_ORDERING = 0.8, 3
"""A group has an order if this share of those who name both events give it, and so many do."""
JOINED = (
    "People's steps keep the events of the crowd's script, and the samples' steps join those or "
    "form new ones. Words that are far from people's can make a new event of one that people have."
)
OVERALL = "The events fit people a little better, so the overall test is too ready to find a gap."
NOT_INDEPENDENT = (
    "Each sample counts as one writer, but a model's samples are not independent people. The "
    "intervals and tests hold for this model with this prompt, and are too sure where its samples "
    "follow one another."
)

Verdict = Literal["covered", "missed", "invented"]


@dataclass(frozen=True)
class DraftNorms(ScriptNorms):
    """Its warnings, which the report prints, say what to make of a model's samples."""

    cautions: Sequence[str] = ()
    crowds_events: Collection[str] = ()
    """The ids of those that the crowd's own script has."""

    @cached_property
    def warnings(self) -> list[str]:
        return [*self.cautions, JOINED, OVERALL, NOT_INDEPENDENT]


class Swap(NamedTuple):
    """Two events in the crowd's order. The samples have them the other way round."""

    first: Event
    second: Event


class DraftComparison:
    """The verdicts go by the shares alone, so that they need no more writers than a script does."""

    def __init__(self, statistics: DraftNorms) -> None:
        self.statistics = statistics
        """The intervals, tests and tables. They need two people and two samples."""
        self._seen, self._events = statistics.seen, statistics.script.events
        self._by_model = by_model = np.array(list(map(is_model_written, self._seen.sequences)))
        votes = 1 / np.bincount(self._seen.person)[self._seen.person]
        self._votes = votes * ~by_model, votes * by_model
        self._people, self._model = (
            (one @ self._seen.mentioned / one.sum()).round(9) for one in self._votes
        )
        self._is_drafted = self._model >= np.minimum(USUAL_SHARE, LEAST_RATIO * self._people)

    @cached_property
    def verdicts(self) -> dict[int, Verdict]:
        """By the event's index, for those that a tenth of the people or of the samples mention."""
        usual = np.flatnonzero(np.maximum(self._people, self._model) >= USUAL_SHARE)
        return {index: self._verdict(index) for index in usual.tolist()}

    def _verdict(self, index: int) -> Verdict:
        is_new = self._events[index].id not in self.statistics.crowds_events
        if is_new and self._people[index] < RARE_SHARE:
            return "invented"
        return "covered" if self._is_drafted[index] else "missed"

    def _judged(self, verdict: Verdict) -> list[Event]:
        return [self._events[index] for index, own in self.verdicts.items() if own == verdict]

    @property
    def covered(self) -> list[Event]:
        return self._judged("covered")

    @property
    def missed(self) -> list[Event]:
        return self._judged("missed")

    @property
    def invented(self) -> list[Event]:
        return self._judged("invented")

    @property
    def coverage(self) -> float:
        """The share of the crowd's events that the samples have, weighted by people's shares."""
        return float(self._people[self._is_drafted].sum() / self._people.sum())

    @cached_property
    def before(self) -> tuple[Values, Values]:
        """Events by events: how many people, and how many samples, put the one first."""
        return self._seen.before_among(~self._by_model), self._seen.before_among(self._by_model)

    @cached_property
    def _orders(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """The pairs of covered events that the two groups order alike, and those they don't."""
        is_covered = [self.verdicts.get(index) == "covered" for index in range(len(self._events))]
        people, model = (
            (before >= np.maximum(USUAL_ORDER * (before + before.T), min(MIN_ORDERING, size)))
            & np.outer(is_covered, is_covered)
            for before, size in zip(self.before, self.sizes, strict=True)
        )
        return people & model, people & model.T

    @property
    def sizes(self) -> list[int]:
        """How many people there are, and how many samples."""
        return [round(one.sum()) for one in self._votes]

    @property
    def swaps(self) -> list[Swap]:
        return [Swap(self._events[a], self._events[b]) for a, b in np.argwhere(self._orders[1])]

    @property
    def order_agreement(self) -> float | None:
        """The share of agreement among the pairs of events that both groups put in an order."""
        alike, turned = (int(one.sum()) for one in self._orders)
        return alike / (alike + turned) if alike + turned else None

    def by_labels(self) -> dict[str, Any]:
        return {
            "covered": [event.label for event in self.covered],
            "missed": [event.label for event in self.missed],
            "invented": [event.label for event in self.invented],
            "swaps": [[event.label for event in swap] for swap in self.swaps],
            "coverage": self.coverage,
            "order_agreement": self.order_agreement,
        }


def compare_scripts(
    draft: Script,
    crowd: Script,
    encoder: Encoder,
    writers: Mapping[str, str],
    *,
    cautions: Sequence[str] = (),
    corrections: Corrections | None = None,
) -> DraftComparison:
    """`writers` has the same key for those of the crowd's sequences that one person wrote."""
    statistics = DraftNorms(
        joint_script(draft, crowd, encoder),
        writers={id: key for id, key in writers.items() if not is_model_written(id)},
        by=WRITTEN_BY,
        corrections=corrections,
        cautions=cautions,
        crowds_events=peoples_events(crowd),
    )
    return DraftComparison(statistics)
