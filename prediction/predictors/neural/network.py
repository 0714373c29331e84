"""Numbered tokens, an LSTM that predicts the next of them, and beam search with it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import torch
from torch import nn

from prediction.predictors.neural.training import DEVICE, Tensor

WIDTH = 96
DROPOUT = 0.25
UNKNOWN, NOTHING = 0, 1
"""NOTHING stands for the empty word: a missing argument, or the edge of a sentence."""


class Tokens:
    """Numbers words, with the one number UNKNOWN for all the rare ones."""

    def __init__(self, known: Sequence[str]) -> None:
        self.known = list(known)
        self.words = ["?", "", *known]
        self._numbers = {word: number for number, word in enumerate(self.words) if number}

    @classmethod
    def frequent(cls, words: Iterable[str], most: int) -> "Tokens":
        counts = Counter(filter(None, words)).most_common(most)
        return cls([word for word, count in counts if count > 1])

    def __len__(self) -> int:
        return len(self.words)

    def number(self, word: str) -> int:
        return self._numbers.get(word, UNKNOWN)


class ReaderState(NamedTuple):
    """What a reader keeps of the tokens that it has read, with a row for each sequence."""

    hidden: Tensor
    cell: Tensor
    total: Tensor
    """The sum of the tokens' embeddings."""
    count: Tensor

    def rows(self, numbers: Tensor | list[int]) -> "ReaderState":
        return ReaderState(*(part[numbers] for part in self))


class Reader(nn.Module):
    """An LSTM over tokens, whose input and output share their embeddings.

    The mean of all that was read joins its output, since a small corpus can't teach the cell to
    hold a topic for long.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(size, WIDTH)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.bias = nn.Parameter(torch.zeros(size))
        self.lstm = nn.LSTM(WIDTH, WIDTH, batch_first=True)
        self.topic = nn.Linear(WIDTH, WIDTH, bias=False)

    def read(self, tokens: Tensor, memory: ReaderState | None = None) -> tuple[Tensor, ReaderState]:
        """Return the output after each token, and the state after the last."""
        if memory is None:
            zeros = torch.zeros(len(tokens), WIDTH, device=DEVICE)
            memory = ReaderState(zeros, zeros, zeros, torch.zeros(len(tokens), device=DEVICE))
        vectors = self.thinned(self.embedding(tokens))
        outputs, (hidden, cell) = self.lstm(vectors, (memory.hidden[None], memory.cell[None]))
        totals = memory.total[:, None] + vectors.cumsum(1)
        counts = memory.count[:, None] + torch.arange(1, tokens.shape[1] + 1, device=DEVICE)
        outputs = self.thinned(outputs + self.topic(totals * counts[..., None].rsqrt()))
        return outputs, ReaderState(hidden[0], cell[0], totals[:, -1], counts[:, -1])

    def logits(self, outputs: Tensor, among: slice = slice(None)) -> Tensor:
        return nn.functional.linear(outputs, self.embedding.weight[among], self.bias[among])

    def thinned(self, vectors: Tensor) -> Tensor:
        """Apply dropout with one mask for a whole sequence (Gal and Ghahramani 2016)."""
        mask = vectors.new_ones(len(vectors), 1, WIDTH)
        return vectors * nn.functional.dropout(mask, DROPOUT) if self.training else vectors


def beam_search(
    reader: Reader,
    memory: ReaderState,
    first: Tensor,
    choices: Callable[[Tensor, Tensor], Tensor | None],
    width: int,
) -> tuple[Tensor, Tensor]:
    """Find the likeliest ways to go on from each token of `first`, with their log probabilities.

    `choices` takes the paths so far and the outputs after them. It gives the log probability of
    every token, or None to stop. Both results have the shape (starts, width, ...), best first.
    """
    paths, scores = first[:, None], torch.zeros(len(first), 1, device=DEVICE)
    while True:
        outputs, memory = reader.read(paths[:, -1:], memory)
        if (odds := choices(paths, outputs[:, 0])) is None:
            return paths[:, 1:].unflatten(0, scores.shape), scores
        beams, size = scores.shape[1], odds.shape[1]
        totals = (scores.view(-1, 1) + odds).view(len(first), -1)
        scores, best = totals.topk(min(width, totals.shape[1]))
        parents = (best // size + beams * torch.arange(len(first), device=DEVICE)[:, None]).view(-1)
        paths = torch.cat([paths[parents], (best % size).view(-1, 1)], 1)
        memory = memory.rows(parents)
