"""The baseline of Pichotta and Mooney (2014): events by their frequency alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from loomcore.wording import counted
from prediction.narrative.counts import slot_chains, slots_from
from prediction.narrative.events import Narrative, Slot
from prediction.narrative.model_file import State
from prediction.narrative.predictors.interface import DEFAULT_SETUP, Predictor, Scores, Setup
from prediction.narrative.queries import Query


@dataclass
class Unigram(Predictor):
    name = "unigram"

    vocabulary: Sequence[Slot]
    frequencies: NDArray[np.int64]

    @classmethod
    def fit(cls, narratives: Sequence[Narrative], setup: Setup = DEFAULT_SETUP) -> Self:
        chains = slot_chains(narratives, setup.progress)
        return cls(chains.vocabulary, chains.frequencies)

    def score_all(self, query: Query) -> Scores:
        return np.log(self.frequencies / self.frequencies.sum())

    def evidence(self, query: Query, slots: Sequence[Slot]) -> list[tuple[str, ...]]:
        return [seen_in_training(self.frequencies[self.numbers[slot]]) for slot in slots]

    def state(self) -> State:
        return State({"frequencies": self.frequencies}, {"vocabulary": self.vocabulary})

    @classmethod
    def from_state(cls, state: State, setup: Setup = DEFAULT_SETUP) -> Self:
        return cls(slots_from(state.values["vocabulary"]), state.arrays["frequencies"])


def seen_in_training(times: int) -> tuple[str]:
    """The evidence for an event that nothing in the context speaks for."""
    return (f"Seen {counted(int(times), 'time')} in training.",)
