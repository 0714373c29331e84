"""A sentence-level LSTM encoder-decoder: Pichotta and Mooney (2016b).

It encodes the sentences before the gap and decodes the next by beam search. Its events come from
parsing what it wrote. A beam holds few of them, so all other slots follow by frequency. An ending
scores what the context adds to the log probability of its words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from loomcore.messages.refusal import Refusal
from prediction.chains.events import EventArgument, Narrative, Slot, StoryEvent
from prediction.chains.extraction import narratives_from_stories
from prediction.chains.gaps import Query
from prediction.formats.model_file import SavedState, prefixed
from prediction.predictors.interface import DEFAULT_SETUP, Predictor, Scores, Setup
from prediction.predictors.neural.network import Tokens
from prediction.predictors.neural.sentences import NO_CONTEXT, EncoderDecoder, Pairs, Sentences
from prediction.predictors.neural.training import inferring, padded, train, weights_of, with_weights
from prediction.predictors.unigram import Unigram
from textmapping.stories.coreference import SPEAKERS
from textmapping.stories.story import StoryRecord

EPOCHS = 8
BEAM = 10
SHARE_OF_BEAM = 0.3
REMEMBERED = 64


class WrittenSentence(NamedTuple):
    text: str
    share: float
    """The sentence's share of the beam's probability."""
    narrative: Narrative


@dataclass
class TextLstm(Predictor):
    name = "text_lstm"

    unigram: Unigram
    sentences: Sentences
    network: EncoderDecoder
    losses: list[float]
    """The loss on held-out training data at the start and after each epoch."""

    def __post_init__(self) -> None:
        # One query asks for its sentences several times.
        self._written = lru_cache(REMEMBERED)(self._write)

    @classmethod
    def fit(cls, narratives: Sequence[Narrative], setup: Setup = DEFAULT_SETUP) -> Self:
        told = [narrative for narrative in narratives if narrative.sentences]
        unigram, sentences = Unigram.fit(narratives), Sentences.of(told)
        if not sentences.tokens.known:
            raise Refusal("No word stands twice in the texts. Give more of them.")
        build = partial(EncoderDecoder, len(sentences.tokens))
        trained = train(build, sentences.batches, told, EPOCHS, setup)
        return cls(unigram.vocabulary, unigram, sentences, *trained)

    def predict_text(self, query: Query) -> str:
        return self._beam(query)[0].text

    def score_all(self, query: Query) -> Scores:
        weights = (1 - SHARE_OF_BEAM) * np.exp(self.unigram.score_all(query))
        for written in self._beam(query):
            slots = self._events(written, query).keys() & self.numbers.keys()
            for slot in slots:
                weights[self.numbers[slot]] += SHARE_OF_BEAM * written.share / len(slots)
        return np.asarray(np.log(weights / weights.sum()))

    def score_ending(self, query: Query, events: Sequence[StoryEvent], sentence: str) -> float:
        words = padded([self.sentences.numbered(sentence)])
        contexts = NO_CONTEXT, self.sentences.context(query.sentences_before)
        with inferring():
            alone, after = (self.network.loss(Pairs(padded([one]), words)) for one in contexts)
        return float(alone - after)

    def evidence(self, query: Query, slots: Sequence[Slot]) -> list[tuple[str, ...]]:
        texts = {x: one.text for one in self._beam(query)[::-1] for x in self._events(one, query)}
        plain = zip(slots, self.unigram.evidence(query, slots), strict=True)
        return [(f'The network wrote "{texts[x]}"',) if x in texts else seen for x, seen in plain]

    def complete(self, query: Query, slots: Sequence[Slot]) -> list[StoryEvent]:
        found: dict[Slot, StoryEvent] = {}
        for written in reversed(self._beam(query)):
            found |= self._events(written, query)
        return list(map(found.get, slots, super().complete(query, slots)))

    def _beam(self, query: Query) -> list[WrittenSentence]:
        return self._written(tuple(self.sentences.context(query.sentences_before)))

    def _write(self, context: tuple[int, ...]) -> list[WrittenSentence]:
        with inferring():
            paths, scores = zip(*self.network.write(list(context), BEAM), strict=True)
        texts = list(map(self.sentences.text, paths))
        parsed = narratives_from_stories(StoryRecord("", text) for text in texts)
        return list(map(WrittenSentence, texts, softmax(scores), parsed))

    def _events(self, written: WrittenSentence, query: Query) -> dict[Slot, StoryEvent]:
        """Find the protagonist's events. It is whoever has its noun, or else a "he" or "she"."""
        events, protagonist = written.narrative.events, query.protagonist_argument
        entities = {x.noun: x.entity for one in events[::-1] for _, x in one.arguments()}
        nouns = [protagonist.noun, *(() if protagonist.noun in SPEAKERS else ("he", "she"))]
        entity = next((entities[noun] for noun in nouns if noun in entities), None)

        def recast(argument: EventArgument) -> EventArgument:
            return protagonist if argument.entity == entity else EventArgument(argument.noun)

        return {slot: x.map_arguments(recast) for x in events if (slot := x.slot(entity))}

    def state(self) -> SavedState:
        counts = self.unigram.state()
        weights = prefixed("network", weights_of(self.network))
        values = {**counts.values, "words": self.sentences.tokens.known, "losses": self.losses}
        return SavedState({**counts.arrays, **weights}, values)

    @classmethod
    def from_state(cls, state: SavedState, setup: Setup = DEFAULT_SETUP) -> Self:
        unigram, sentences = Unigram.from_state(state), Sentences(Tokens(state.values["words"]))
        network = with_weights(EncoderDecoder(len(sentences.tokens)), state.group("network"))
        return cls(unigram.vocabulary, unigram, sentences, network, state.values["losses"])
