"""The default model, which needs the sentence encoder and no PyTorch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_softmax

from loomcore.language.arrays import Floats, floats, one_thread
from loomcore.language.encoder import Encoder
from loomcore.messages.wording import counted
from prediction.chains.events import Narrative, Slot, StoryEvent
from prediction.chains.gaps import Query
from prediction.formats.model_file import SavedState, prefixed
from prediction.predictors.bigram import Bigram
from prediction.predictors.default.clauses import Clauses, Gap, Projection
from prediction.predictors.default.clues import Clues
from prediction.predictors.default.combiner import Combiner
from prediction.predictors.default.memory import (
    Neighbours,
    Precedents,
    StoryMemory,
    find_neighbours,
)
from prediction.predictors.default.network import Network
from prediction.predictors.default.training import DefaultTrainer, clause_text
from prediction.predictors.interface import DEFAULT_SETUP, Predictor, Scores, Setup

REMEMBERED_TEXTS = 10_000
NOUN_WEIGHT = 10.0
USUAL_LIKENESS = 0.1
SAVED_LISTS = "stories", "verbs", "frames", "dependencies"


class ScoredGap(NamedTuple):
    gap: Gap
    neighbours: Neighbours
    scores: Scores


@dataclass
class Default(Predictor):
    name = "default"

    encoder: Encoder
    projection: Projection
    clues: Clues
    combiner: Combiner

    def __post_init__(self) -> None:
        self._vector = lru_cache(REMEMBERED_TEXTS)(self._encode)
        # A query is asked for its scores, its evidence and its arguments in a row.
        self._scored = lru_cache(1)(self._score_gap)

    @classmethod
    def fit(cls, narratives: Sequence[Narrative], setup: Setup = DEFAULT_SETUP) -> Self:
        with one_thread():
            trainer = DefaultTrainer(narratives, setup)
            combiner, clues = trainer.combiner(), trainer.clues()
        vocabulary, encoder = clues.bigram.vocabulary, setup.need_encoder()
        return cls(vocabulary, encoder, trainer.projection, clues, combiner)

    def score_all(self, query: Query) -> Scores:
        return self._scored(query).scores.copy()

    def score(self, query: Query, candidates: Sequence[StoryEvent]) -> Scores:
        """Score the candidates' slots, and add how well their other nouns suit the story."""
        nouns = [
            " ".join(x.noun for _, x in event.arguments() if x.entity != query.protagonist)
            for event in candidates
        ]
        return super().score(query, candidates) + self._suitability(query, nouns)

    def score_ending(self, query: Query, events: Sequence[StoryEvent], sentence: str) -> float:
        """Score how much likelier its events are than usual, and how its words suit the story."""
        usual = np.log(self.clues.bigram.usual)
        lifts = self.score_all(query) - usual
        slots = (event.slot(query.protagonist) for event in events)
        known = [lifts[self.numbers[slot]] for slot in slots if slot and slot in self.numbers]
        return float(np.mean(known or [0]) + self._suitability(query, [sentence])[0])

    def evidence(self, query: Query, slots: Sequence[Slot]) -> list[tuple[str, ...]]:
        precedents, chain = self._precedents(query), query.chain_before + query.chain_after
        found = []
        for slot, counts in zip(slots, self.clues.bigram.evidence(query, slots), strict=True):
            times = chain.count(slot)
            again = [f"This story tells it {counted(times, 'time')} already."] if times else []
            found.append((*precedents.evidence(slot), *counts[:2], *again))
        return found

    def complete(self, query: Query, slots: Sequence[Slot]) -> list[StoryEvent]:
        return list(map(self._precedents(query).event, slots))

    def _precedents(self, query: Query) -> Precedents:
        return Precedents(self.clues.memory, self._scored(query).neighbours, query)

    def _score_gap(self, query: Query) -> ScoredGap:
        gap = self._gap(query)
        with one_thread():
            neighbours = find_neighbours(self.clues.memory.clauses, gap)
            scores = self.combiner.scores(self.clues(query, gap, neighbours))
        return ScoredGap(gap, neighbours, log_softmax(scores.astype(np.float64)))

    def _suitability(self, query: Query, texts: Sequence[str]) -> Scores:
        if not any(texts):
            return np.zeros(len(texts))
        topic = self._scored(query).gap.topic
        likeness = [self._vector(text) @ topic if text else USUAL_LIKENESS for text in texts]
        return NOUN_WEIGHT * (np.array(likeness, np.float64) - USUAL_LIKENESS)

    def _gap(self, query: Query) -> Gap:
        width = self.projection.axes.shape[1]
        before, after = (
            floats([self._vector(clause_text(event)) for event in side]).reshape(-1, width)
            for side in (query.before, query.after)
        )
        return Gap.between(before, after, query.is_main)

    def _encode(self, text: str) -> Floats:
        return self.projection(self.encoder.encode([text])[0])

    def state(self) -> SavedState:
        memory, counts = self.clues.memory, self.clues.bigram.state()
        arrays = {
            **counts.arrays,
            **prefixed("projection", vars(self.projection)),
            "clauses.vectors": memory.clauses.vectors,
            "clauses.bounds": memory.clauses.bounds,
            "memory.events": memory.events,
            **prefixed("network", self.clues.network.weights),
            **prefixed("combiner", self.combiner.weights),
        }
        lists = {name: vars(memory)[name] for name in SAVED_LISTS}
        return SavedState(arrays, {**counts.values, **lists}, self.encoder.revision)

    @classmethod
    def from_state(cls, state: SavedState, setup: Setup = DEFAULT_SETUP) -> Self:
        stories, verbs, frames, dependencies = (state.values[name] for name in SAVED_LISTS)
        clauses, events = Clauses(**state.group("clauses")), state.arrays["memory.events"]
        frames = list(map(tuple, frames))
        memory = StoryMemory(clauses, stories, verbs, frames, dependencies, events)
        clues = Clues(memory, Bigram.from_state(state), Network(state.group("network")))
        projection = Projection(**state.group("projection"))
        combiner = Combiner(state.group("combiner"))
        return cls(clues.bigram.vocabulary, setup.need_encoder(), projection, clues, combiner)
