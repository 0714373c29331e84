"""Sentences as runs of numbered words, and the encoder-decoder that goes from one to the next."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import nn

from prediction.chains.events import Narrative
from prediction.predictors.neural.network import (
    NOTHING,
    UNKNOWN,
    Reader,
    ReaderState,
    Tokens,
    beam_search,
)
from prediction.predictors.neural.training import PADDING, Tensor, in_batches, padded

# Unlike `split_words`, this keeps contractions and punctuation, which the network must write.
WORD = re.compile(r"\w+(?:'\w+)?|[^\w\s]")
MOST_WORDS = 3000
SENTENCES_READ = 2
LONGEST = 30
BATCH = 64
NO_CONTEXT = [UNKNOWN]
SHARE_WITHOUT_CONTEXT = 0.1


class Pairs(NamedTuple):
    contexts: Tensor
    sentences: Tensor


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


class Sentences:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens

    @classmethod
    def of(cls, narratives: Sequence[Narrative]) -> "Sentences":
        words = (x for one in narratives for sentence in one.sentences for x in words_of(sentence))
        return cls(Tokens.frequent(words, MOST_WORDS))

    def numbered(self, sentence: str) -> list[int]:
        return [NOTHING, *map(self.tokens.number, words_of(sentence)), NOTHING][: LONGEST + 2]

    def context(self, before: Sequence[str]) -> list[int]:
        words = words_of(" ".join(before[-SENTENCES_READ:]))
        return [NOTHING, *map(self.tokens.number, words[-LONGEST:])]

    def text(self, numbers: Sequence[int]) -> str:
        spaced = " ".join(self.tokens.words[number] for number in numbers).strip()
        text = re.sub(r"\bi\b", "I", re.sub(r" ([.,!?;:])", r"\1", spaced))
        return text[:1].upper() + text[1:]

    def batches(self, narratives: Sequence[Narrative], chance: random.Random) -> list[Pairs]:
        """Batch each sentence with its context. Some lose it, so that plain odds are learnt too."""
        pairs = []
        for told in (narrative.sentences for narrative in narratives):
            for place, sentence in enumerate(told):
                is_bare = chance.random() < SHARE_WITHOUT_CONTEXT
                context = NO_CONTEXT if is_bare else self.context(told[:place])
                pairs.append((context, self.numbered(sentence)))
        batches = in_batches(pairs, BATCH, lambda pair: len(pair[1]), chance)
        return [Pairs(*map(padded, zip(*batch, strict=True))) for batch in batches]


class EncoderDecoder(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.decoder = Reader(size)
        width = self.decoder.embedding.embedding_dim
        self.encoder = nn.LSTM(width, width, batch_first=True)

    def encode(self, contexts: Tensor) -> ReaderState:
        real = contexts != PADDING
        vectors = self.decoder.thinned(self.decoder.embedding(contexts.clamp(min=0)))
        outputs, _ = self.encoder(vectors)
        lengths = real.sum(1)
        last = outputs[torch.arange(len(contexts)), lengths - 1]
        return ReaderState(last, last, (vectors * real[..., None]).sum(1), lengths.float())

    def loss(self, batch: Pairs) -> Tensor:
        """Return the mean loss of a word."""
        outputs, _ = self.decoder.read(batch.sentences[:, :-1].clamp(min=0), self.encode(batch[0]))
        real = batch.sentences[:, 1:] != PADDING
        logits = self.decoder.logits(outputs[real])
        return nn.functional.cross_entropy(logits, batch.sentences[:, 1:][real])

    def write(self, context: list[int], width: int) -> list[tuple[list[int], float]]:
        """Return sentences with their log probabilities, the best for its length first."""
        memory, first = self.encode(padded([context])), padded([[NOTHING]])[0]
        paths, scores = beam_search(self.decoder, memory, first, self._choices, width)
        found = zip(paths[0].tolist(), scores[0].tolist(), strict=True)
        possible = (one for one in found if one[1] > -torch.inf)
        return sorted(possible, key=lambda one: -one[1] / (sum(x != NOTHING for x in one[0]) + 1))

    def _choices(self, paths: Tensor, outputs: Tensor) -> Tensor | None:
        written = paths.shape[1] - 1
        ended = (paths[:, -1] == NOTHING) & (written > 0)
        if written == LONGEST or ended.all():
            return None
        odds = self.decoder.logits(outputs).log_softmax(-1)
        odds[:, UNKNOWN] = -torch.inf
        odds[ended] = -torch.inf
        odds[ended, NOTHING] = 0
        return odds
