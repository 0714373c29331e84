"""The interface of every predictor: it can be fitted, score slots, predict and be saved."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from loomcore.language.encoder import Encoder, load_encoder
from loomcore.messages.progress import Progress, no_progress
from prediction.chains.events import Narrative, Slot, StoryEvent, event_of
from prediction.chains.gaps import Query
from prediction.formats.model_file import SavedState, write_state

if TYPE_CHECKING:
    from alignment.script.structure import Script

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Setup:
    """What fitting or loading a model may need besides its data."""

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
    """The higher, the likelier. The model's `score_name` says what it measures."""
    event: StoryEvent
    """The slot as an event, with its other arguments where the model guesses them."""
    evidence: tuple[str, ...] = ()
    """The reasons in plain sentences, the strongest first."""

    @property
    def probability(self) -> float:
        """This holds only for a model whose scores are log probabilities."""
        return float(np.exp(self.score))


@dataclass
class Predictor(ABC):
    """A model that ranks the slots which could fill a gap. `registry.load_predictor` loads one."""

    name: ClassVar[str]
    """The model's name in the registry and in its file."""
    score_name: ClassVar[str] = "log probability"
    vocabulary: Sequence[Slot]
    """The slots that it can predict, the most frequent first."""

    @property
    def gives_probabilities(self) -> bool:
        return self.score_name == Predictor.score_name

    @property
    def usual(self) -> Scores | None:
        """The slots' prior shares, or None if they are their shares in protagonists' chains."""
        return None

    @classmethod
    @abstractmethod
    def fit(cls, narratives: Sequence[Narrative], setup: Setup = DEFAULT_SETUP) -> Self: ...

    @abstractmethod
    def score_all(self, query: Query) -> Scores:
        """Score each slot of the vocabulary for the query's gap."""

    def state(self) -> SavedState:
        """Return each field under its name, so renaming a field changes the file format."""
        return SavedState.of({field.name: vars(self)[field.name] for field in fields(self)})

    @classmethod
    def from_state(cls, state: SavedState, setup: Setup = DEFAULT_SETUP) -> Self:
        _, *own_fields = fields(cls)
        return cls(vocabulary_of(state), *(state.part(field.name) for field in own_fields))

    def evidence(self, query: Query, slots: Sequence[Slot]) -> list[tuple[str, ...]]:
        """Give the reasons why each slot fits the gap."""
        return [() for _ in slots]

    def complete(self, query: Query, slots: Sequence[Slot]) -> list[StoryEvent]:
        """Make an event of each slot, with its likeliest arguments."""
        return [event_of(slot, query.protagonist_argument) for slot in slots]

    def predict_text(self, query: Query) -> str | None:
        """Write the sentence in the gap, if this model writes text."""
        return None

    def score(self, query: Query, candidates: Sequence[StoryEvent]) -> Scores:
        """Score these events. One that is unseen or lacks the protagonist gets minus infinity."""
        scores = np.append(self.score_all(query), -np.inf)
        slots = (candidate.slot(query.protagonist) for candidate in candidates)
        return scores[[self.numbers.get(slot, -1) if slot else -1 for slot in slots]]

    def score_ending(self, query: Query, events: Sequence[StoryEvent], sentence: str) -> float:
        """Score how well a sentence with these events goes on from the query."""
        scores = self.score(query, events)
        known = scores[np.isfinite(scores)]
        return float(known.mean()) if known.size else -np.inf

    def predict(self, query: Query, count: int = 10, dependency: str = "") -> list[Prediction]:
        """Return the likeliest events, best first. Of equals, the more frequent comes first.

        Given the protagonist's dependency, the probabilities are those among its slots.
        """
        scores = self.score_all(query)
        if dependency:
            fitting = [slot.dependency == dependency for slot in self.vocabulary]
            scores = np.where(fitting, scores, -np.inf)
            if self.gives_probabilities and any(fitting):
                scores -= np.logaddexp.reduce(scores)
        best = [n for n in np.argsort(-scores, kind="stable")[:count] if np.isfinite(scores[n])]
        slots = [self.vocabulary[number] for number in best]
        events, reasons = self.complete(query, slots), self.evidence(query, slots)
        found = zip(slots, scores[best].tolist(), events, reasons, strict=True)
        return [Prediction(*one) for one in found]

    def save(self, path: Path) -> Path:
        return write_state(path, self.name, self.state())

    @cached_property
    def verbs(self) -> set[str]:
        """The first word of each slot's verb."""
        return {slot.verb.partition(" ")[0] for slot in self.vocabulary}

    @cached_property
    def numbers(self) -> dict[Slot, int]:
        return {slot: number for number, slot in enumerate(self.vocabulary)}


def vocabulary_of(state: SavedState) -> list[Slot]:
    return [Slot(*pair) for pair in state.values["vocabulary"]]
