"""What every model can do: fit, score, predict and save. `registry.load_predictor` loads one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from loomcore.language.encoder import Encoder, load_encoder
from loomcore.messages.progress import Progress, no_progress
from prediction.chains.events import Narrative, Slot, StoryEvent, bare_event
from prediction.chains.gaps import Query
from prediction.formats.model_file import SavedState, write_state

if TYPE_CHECKING:
    from alignment.script.structure import Script

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Setup:
    progress: Progress = no_progress
    seed: int = 0
    encoder: Encoder | None = None
    scripts: Sequence["Script"] = ()
    """The scripts that the script HMM is given. With them it needs no texts."""

    def need_encoder(self) -> Encoder:
        return self.encoder or load_encoder()


DEFAULT_SETUP = Setup()


@dataclass(frozen=True, slots=True)
class Prediction:
    slot: Slot
    score: float
    """Higher is likelier. Its meaning is the model's `score_name`."""
    event: StoryEvent
    """The slot with the protagonist, and with other arguments where the model guesses them."""
    evidence: tuple[str, ...] = ()
    """Plain sentences, the strongest first."""

    @property
    def probability(self) -> float:
        """Only for models whose scores are log probabilities."""
        return float(np.exp(self.score))


class Predictor(ABC):
    name: ClassVar[str]
    """As in the registry."""
    score_name: ClassVar[str] = "log probability"
    vocabulary: Sequence[Slot]
    """What it can predict, the most frequent first."""

    @property
    def gives_probabilities(self) -> bool:
        return self.score_name == Predictor.score_name

    @property
    def usual(self) -> Scores | None:
        """The slots' shares that its scores start from, unless they are those of protagonists."""
        return None

    @classmethod
    @abstractmethod
    def fit(cls, narratives: Sequence[Narrative], setup: Setup = DEFAULT_SETUP) -> Self: ...

    @abstractmethod
    def score_all(self, query: Query) -> Scores:
        """A score for each slot of the vocabulary."""

    @abstractmethod
    def state(self) -> SavedState: ...

    @classmethod
    @abstractmethod
    def from_state(cls, state: SavedState, setup: Setup = DEFAULT_SETUP) -> Self: ...

    def evidence(self, query: Query, slots: Sequence[Slot]) -> list[tuple[str, ...]]:
        """For each slot, why it fits."""
        return [() for _ in slots]

    def complete(self, query: Query, slots: Sequence[Slot]) -> list[StoryEvent]:
        """For each slot, its likeliest arguments."""
        return [bare_event(slot, query.protagonist_argument) for slot in slots]

    def predict_text(self, query: Query) -> str | None:
        """The sentence in the gap, from models that write text."""
        return None

    def score(self, query: Query, candidates: Sequence[StoryEvent]) -> Scores:
        """Minus infinity for a candidate that is unseen, or that lacks the protagonist."""
        scores = np.append(self.score_all(query), -np.inf)
        slots = (candidate.slot(query.protagonist) for candidate in candidates)
        return scores[[self.numbers.get(slot, -1) if slot else -1 for slot in slots]]

    def score_ending(self, query: Query, events: Sequence[StoryEvent], sentence: str) -> float:
        """How well a sentence with these events goes on from the query."""
        scores = self.score(query, events)
        known = scores[np.isfinite(scores)]
        return float(known.mean()) if known.size else -np.inf

    def predict(self, query: Query, count: int = 10, dependency: str = "") -> list[Prediction]:
        """The likeliest events, best first. Of equals, the more frequent comes first.

        Given the protagonist's dependency, the probabilities are those among its slots.
        """
        scores = self.score_all(query)
        if dependency:
            fitting = [slot.dependency == dependency for slot in self.vocabulary]
            scores = np.where(fitting, scores, -np.inf)
            scores -= (
                np.logaddexp.reduce(scores) if self.gives_probabilities and any(fitting) else 0
            )
        best = [n for n in np.argsort(-scores, kind="stable")[:count] if np.isfinite(scores[n])]
        slots = [self.vocabulary[number] for number in best]
        parts = (
            slots,
            scores[best].tolist(),
            self.complete(query, slots),
            self.evidence(query, slots),
        )
        return [Prediction(*one) for one in zip(*parts, strict=True)]

    def save(self, path: Path) -> Path:
        return write_state(path, self.name, self.state())

    @cached_property
    def verbs(self) -> set[str]:
        """The first word of each."""
        return {slot.verb.partition(" ")[0] for slot in self.vocabulary}

    @cached_property
    def numbers(self) -> dict[Slot, int]:
        return {slot: number for number, slot in enumerate(self.vocabulary)}
