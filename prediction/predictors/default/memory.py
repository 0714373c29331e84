"""What the default model keeps of its training stories: vectors and lemmas, and no sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from loomcore.language.arrays import Floats, Indices
from prediction.chains.events import Frame, Narrative
from prediction.predictors.default.clauses import Clauses


@dataclass(frozen=True)
class StoryMemory:
    clauses: Clauses
    stories: Sequence[str]
    """The ids of the stories."""
    verbs: Sequence[str]
    frames: Sequence[Frame]
    dependencies: Sequence[str]
    """The main character's dependencies. The first is empty, for events without them."""
    events: NDArray[Any]
    """The numbers of each clause's verb, frame and dependency."""

    @classmethod
    def of(cls, narratives: Sequence[Narrative], vectors: Floats) -> Self:
        verbs: dict[str, int] = {}
        frames: dict[Frame, int] = {}
        dependencies = {"": 0}
        events = np.empty((len(vectors), 3), np.int32)
        bounds = np.r_[0, np.cumsum([len(narrative.events) for narrative in narratives])]
        for start, narrative in zip(bounds, narratives, strict=False):
            main = narrative.chains()[0].entity
            for row, event in enumerate(narrative.events, start):
                dependency = slot.dependency if (slot := event.slot(main)) else ""
                events[row] = (
                    verbs.setdefault(event.predicate, len(verbs)),
                    frames.setdefault(event.frame, len(frames)),
                    dependencies.setdefault(dependency, len(dependencies)),
                )
        ids = [narrative.id for narrative in narratives]
        clauses = Clauses(vectors, bounds)
        return cls(clauses, ids, list(verbs), list(frames), list(dependencies), events)

    @property
    def verb(self) -> Indices:
        return self.events[:, 0]

    @property
    def frame(self) -> Indices:
        return self.events[:, 1]

    @property
    def dependency(self) -> Indices:
        return self.events[:, 2]

    @cached_property
    def verb_numbers(self) -> dict[str, int]:
        return {verb: number for number, verb in enumerate(self.verbs)}
