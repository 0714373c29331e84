"""An LSTM over the components of events: Pichotta and Mooney (2016a).

It reads one component a step, and beam search finds the arguments of a predicted event. An event
starts with the protagonist's dependency and the verb, so two steps score every slot at once. The
paper reads only what comes before the gap. This network also learns stories backwards, and the two
readings are multiplied where events follow the gap.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import log_softmax

from prediction.chains.counts import slot_chains
from prediction.chains.events import EventArgument, Narrative, Slot, StoryEvent, event_of
from prediction.chains.gaps import Query
from prediction.formats.model_file import SavedState
from prediction.predictors.interface import DEFAULT_SETUP, Predictor, Scores, Setup, vocabulary_of
from prediction.predictors.neural import training
from prediction.predictors.neural.components import (
    BACKWARD,
    FORWARD,
    KINDS,
    RELATION,
    VERB,
    WINDOW,
    ComponentReader,
    Components,
)
from prediction.predictors.neural.network import UNKNOWN, ReaderState, Tokens, beam_search
from prediction.predictors.neural.training import Tensor, inferring, padded
from prediction.predictors.unigram import seen_in_training

EPOCHS = 16
BEAM = 5
WEIGHT_OF_SIDE = 0.7
"""It is below 1, as the two sides of a gap tell much the same."""


class GapSide(NamedTuple):
    """What the network makes of one side of a gap."""

    memory: ReaderState
    scores: Scores


@dataclass
class Lstm(Predictor):
    name = "lstm"

    frequencies: NDArray[np.int64]
    components: Components
    network: ComponentReader
    losses: list[float]
    """The loss on held-out training data at the start and after each epoch."""

    def __post_init__(self) -> None:
        # One question asks for the same side several times, and for an empty one.
        self._side = lru_cache(3)(self._read_side)

    @classmethod
    def fit(cls, narratives: Sequence[Narrative], setup: Setup = DEFAULT_SETUP) -> Self:
        told = [narrative for narrative in narratives if narrative.chains()]
        chains, components = slot_chains(told), Components.of(told)
        build = partial(ComponentReader, components)
        trained = training.train(build, components.batches, told, EPOCHS, setup)
        return cls(chains.vocabulary, chains.frequencies, components, *trained)

    def score_all(self, query: Query) -> Scores:
        with inferring():
            scores = self._before(query).scores
            if query.after:
                after = self._side(query.after[:WINDOW][::-1], query.protagonist, BACKWARD).scores
                scores = self._unigram + WEIGHT_OF_SIDE * (scores + after - 2 * self._unigram)
        return np.asarray(log_softmax(scores))

    def score(self, query: Query, candidates: Sequence[StoryEvent]) -> Scores:
        """Score each candidate's slot, and add what the context adds to its arguments' odds."""
        if not candidates:
            return np.zeros(0)
        runs = padded([self.components.numbered([one], query.protagonist) for one in candidates])
        with inferring():
            before, no_context = self._before(query), self._before(Query(()))
            odds = [self._argument_odds(side.memory, runs) for side in (before, no_context)]
        return np.asarray(super().score(query, candidates) + (odds[0] - odds[1]).cpu().numpy())

    def complete(self, query: Query, slots: Sequence[Slot]) -> list[StoryEvent]:
        if not slots:
            return []
        number = self.components.number
        starts = padded([[number(RELATION, x.dependency), number(VERB, x.verb)] for x in slots])
        with inferring():
            memory = self._before(query).memory.rows([0] * len(slots))
            _, memory = self.network.read(starts[:, :1], memory)
            paths, _ = beam_search(self.network, memory, starts[:, 1], self._choices, BEAM)
        words = (list(map(self.components.word, KINDS[2:], x)) for x in paths[:, 0].tolist())
        return list(map(partial(_event, query.protagonist_argument), slots, words))

    def evidence(self, query: Query, slots: Sequence[Slot]) -> list[tuple[str, ...]]:
        numbers = [self.numbers[slot] for slot in slots]
        lifts = np.exp(self.score_all(query) - self._unigram)[numbers]
        found = (f"The network finds it {x:.1f} times as likely here as anywhere." for x in lifts)
        seen = map(seen_in_training, self.frequencies[numbers])
        return [(first, *others) for first, others in zip(found, seen, strict=True)]

    def _before(self, query: Query) -> GapSide:
        return self._side(query.before[-WINDOW:], query.protagonist, FORWARD)

    def _read_side(self, events: Sequence[StoryEvent], protagonist: int, direction: int) -> GapSide:
        run = [direction, *self.components.numbered(events, protagonist)]
        outputs, memory = self.network.read(padded([run]))
        return GapSide(memory, self._next_slots(outputs[0, -1], memory))

    def _next_slots(self, output: Tensor, memory: ReaderState) -> Scores:
        span = self.components.spans[RELATION]
        dependencies = padded([[number] for number in range(span.start, span.stop)])
        outputs, _ = self.network.read(dependencies, memory.rows([0] * len(dependencies)))
        odds = self.network.odds(output, RELATION)[:, None] + self.network.odds(outputs[:, 0], VERB)
        cells, shares = self._cells
        return np.asarray(odds.view(-1).cpu().numpy()[cells] + shares)

    @cached_property
    def _cells(self) -> tuple[NDArray[Any], Scores]:
        """Each slot's index among dependencies and verbs, and its log share of a shared index."""
        relations, verbs, _ = self.components.tokens
        slots = self.vocabulary
        cells = np.array([relations.number(x) * len(verbs) + verbs.number(v) for v, x in slots])
        return cells, np.log(self.frequencies / np.bincount(cells, self.frequencies)[cells])

    @cached_property
    def _unigram(self) -> Scores:
        return np.asarray(np.log(self.frequencies / self.frequencies.sum()))

    def _argument_odds(self, memory: ReaderState, runs: Tensor) -> Tensor:
        outputs, _ = self.network.read(runs[:, :-1], memory.rows([0] * len(runs)))
        total = 0
        for place, kind in list(enumerate(KINDS))[2:]:
            wanted = runs[:, place, None] - self.components.spans[kind].start
            total += self.network.odds(outputs[:, place - 1], kind).gather(1, wanted)[:, 0]
        return total

    def _choices(self, paths: Tensor, outputs: Tensor) -> Tensor | None:
        if (place := paths.shape[1] + 1) == len(KINDS):
            return None
        span = self.components.spans[KINDS[place]]
        odds = outputs.new_full((len(paths), self.components.size), -torch.inf)
        odds[:, span] = self.network.odds(outputs, KINDS[place])
        odds[:, span.start + UNKNOWN] = -torch.inf
        return odds

    def state(self) -> SavedState:
        tokens = [one.known for one in self.components.tokens]
        values = {"vocabulary": self.vocabulary, "tokens": tokens, "losses": self.losses}
        weights = training.weights_of(self.network)
        return SavedState({"frequencies": self.frequencies, **weights}, values)

    @classmethod
    def from_state(cls, state: SavedState, setup: Setup = DEFAULT_SETUP) -> Self:
        weights, values = dict(state.arrays), state.values
        frequencies = weights.pop("frequencies")
        components = Components(list(map(Tokens, values["tokens"])))
        network = training.with_weights(ComponentReader(components), weights)
        return cls(vocabulary_of(state), frequencies, components, network, values["losses"])


def _event(protagonist: EventArgument, slot: Slot, words: Sequence[str]) -> StoryEvent:
    """Build the predicted event. A preposition and its object count only together."""
    subject, direct, preposition, other = words
    if not (preposition and other):
        preposition = other = ""
    return event_of(slot, protagonist, (subject, direct, preposition, other))
