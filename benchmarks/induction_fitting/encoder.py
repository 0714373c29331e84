"""Adapting the step encoder with PyTorch: low-rank changes (Hu et al. 2022), by a contrastive loss.

`loomcore.language.bert.graph` writes the same network for ONNX.
"""

import random
from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from alignment.script.scoring import names_an_event
from benchmarks.corpora import Case
from loomcore.language.bert.weights import (
    HEADS,
    PROJECTIONS,
    WIDTH,
    epsilon,
    in_8_bits,
    layer_count,
    read_weights,
)
from loomcore.language.encoder import OnnxEncoder
from loomcore.language.steps.encoder import ADAPTATIONS, step_tokens
from loomcore.language.words import plain

RANK = 24
TEXTS_IN_BATCH = 64
TEMPERATURE = 0.1
DROPOUT = 0.1
WEIGHT_DECAY = 0.05
WORD_RATE = 0.001
WARM_UP = 30
SIZE_POWER = 0.7
"""An event's share of a batch grows with this power of its wordings, so that rare ones count."""
CALIBRATION_BATCHES = 60

Sources = Sequence[tuple[float, Sequence[Case]]]
"""Sets of scenarios, each with its share of the batches."""
Texts = Sequence[tuple[int, ...]]
"""Token ids, the shortest text first."""
Batch = tuple[list[list[int]], list[str]]
"""Some steps of one scenario: their tokens and their events."""


class StepNetwork:
    """The step encoder while it learns."""

    def __init__(self, public: OnnxEncoder, frozen: int = 0) -> None:
        """With `frozen` layers the words stay as they are too, which keeps languages aligned."""
        torch.manual_seed(0)
        first_layers = ADAPTATIONS[public.digest].first_layers
        self._public, self._is_cut_short = public, bool(first_layers)
        weights = read_weights(public.weights_file, first_layers)
        self._fixed = {name: torch.from_numpy(array) for name, array in weights.items()}
        self._layers = range(frozen, layer_count(weights))
        learning = tuple(f"{layer}." for layer in self._layers) + ("input.",) * (not frozen)
        small = (name for name, x in weights.items() if x.ndim == 1 and name.startswith(learning))
        self.learned = {name: self._fixed[name].clone() for name in small}
        self.learned |= {} if frozen else {"words": torch.zeros_like(self._fixed["words"])}
        self._below: dict[tuple[int, ...], Tensor] = {}
        """What the frozen layers make of each text."""
        for name in (f"{layer}.{part}" for layer in self._layers for part in PROJECTIONS):
            rows, columns = self._fixed[name].shape
            self.learned[f"{name}.left"] = 0.6 * torch.randn(rows, RANK) / rows**0.5
            self.learned[f"{name}.right"] = torch.zeros(RANK, columns)
        self._seen: dict[str, list[Tensor]] | None = None

    def start_from(self, cases: Sequence[Case]) -> None:
        """Sets the fixed keys and values to the usual ones of the opening and closing tokens."""
        texts = [plain(step.text) for case in cases for step in case.sequences[0].steps[:2]]
        for name, seen in self._watch([self._public.tokens(texts)], first_place=0).items():
            if name.endswith(("keys", "values")):
                self.learned[name] = torch.cat(seen).mean(0, keepdim=True)

    def fit(self, sources: Sources, steps: int, rate: float) -> None:
        dense = [array.requires_grad_() for name, array in self.learned.items() if name != "words"]
        groups = [
            {"params": [one for one in dense if one.ndim == 2], "weight_decay": WEIGHT_DECAY},
            {"params": [one for one in dense if one.ndim != 2], "weight_decay": 0},
        ]
        optimisers = {torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True): rate}
        if "words" in self.learned:
            optimisers[torch.optim.SparseAdam([self.learned["words"].requires_grad_()])] = WORD_RATE
        for step, (tokens, events) in enumerate(islice(self._batches(sources), steps)):
            _contrastive_loss(self.vectors(tokens, DROPOUT), events).backward()
            for optimiser, highest in optimisers.items():
                for group in optimiser.param_groups:
                    group["lr"] = highest * min((step + 1) / WARM_UP, 1 - step / steps)
                optimiser.step()
                optimiser.zero_grad()

    def difference(self, sources: Sources) -> dict[str, NDArray[np.generic]]:
        """What was learned, and the range of each input of each matrix on some of these steps."""
        arrays = {name: array.detach().numpy() for name, array in self.learned.items()}
        words = arrays.pop("words", None)
        stored = {name: array.astype(np.float16) for name, array in arrays.items()}
        if words is not None:
            ids = np.flatnonzero(words.any(axis=1)).astype(np.int32)
            rows, scales = in_8_bits(words[ids], axis=1)
            stored |= {"words.ids": ids, "words.rows": rows, "words.scales": scales}
        batches = [tokens for tokens, _ in islice(self._batches(sources), CALIBRATION_BATCHES)]
        for name, seen in self._watch(batches).items():
            if name in self._fixed:
                values = torch.cat(seen)
                stored[f"{name}.range"] = torch.stack([values.amin(0), values.amax(0)]).numpy()
        return stored

    def vectors(
        self, tokens: Sequence[list[int]], dropout: float = 0, first_place: int = 1
    ) -> Tensor:
        """The tokens of all texts stand in one matrix, shortest text first, with no padding."""
        order = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
        lengths = torch.tensor([len(text) for text in tokens])
        texts = [tuple(tokens[row]) for row in order]

        def means(states: Tensor) -> Tensor:
            owners = torch.tensor(order).repeat_interleave(lengths[order])
            return torch.zeros(len(tokens), WIDTH).index_add(0, owners, states) / lengths[:, None]

        below = self._frozen(texts) if self._layers.start else self._embedded(texts, first_place)
        states = functional.dropout(below, dropout)
        for layer in self._layers:
            is_last = self._is_cut_short and layer == self._layers[-1]
            states = self._gathered(states, layer, texts)
            states = self._fed_forward(means(states) if is_last else states, layer)
        return functional.normalize(states if self._is_cut_short else means(states))

    def _embedded(self, texts: Texts, first_place: int) -> Tensor:
        ids = torch.tensor([token for text in texts for token in text])
        states = self._fixed["words"][ids]
        if "words" in self.learned:
            states = states + functional.embedding(ids, self.learned["words"], sparse=True)
        places = torch.cat([torch.arange(len(text)) + first_place for text in texts])
        return self._normalised(states + self._fixed["positions"][places], "input")

    def _frozen(self, texts: Texts) -> Tensor:
        is_watched = self._seen is not None
        if new := [text for text in dict.fromkeys(texts) if is_watched or text not in self._below]:
            states = self._embedded(new, first_place=0)
            for layer in range(self._layers.start):
                states = self._fed_forward(self._gathered(states, layer, new), layer)
            self._below.update(zip(new, states.half().split(list(map(len, new))), strict=True))
        return torch.cat([self._below[text] for text in texts]).float()

    def _gathered(self, states: Tensor, layer: int, texts: Texts) -> Tensor:
        mixed = self._attended(states, layer, Counter(map(len, texts)))
        return self._added(states, mixed, f"{layer}.gather")

    def _fed_forward(self, states: Tensor, layer: int) -> Tensor:
        wide = functional.gelu(self._projected(states, f"{layer}.widen"))
        return self._added(states, wide, f"{layer}.narrow")

    def _attended(self, states: Tensor, layer: int, texts_of_length: Mapping[int, int]) -> Tensor:
        sizes = [length * count for length, count in texts_of_length.items()]
        groups = self._projected(states, f"{layer}.attend").split(sizes)
        mixed = []
        for group, count in zip(groups, texts_of_length.values(), strict=True):
            queries, keys, values = group.view(count, -1, 3 * WIDTH).split(WIDTH, dim=2)
            keys = self._with_fixed(keys, f"{layer}.keys")
            values = self._with_fixed(values, f"{layer}.values")
            heads = (
                one.unflatten(2, (HEADS, -1)).transpose(1, 2) for one in (queries, keys, values)
            )
            attended = functional.scaled_dot_product_attention(*heads)
            mixed.append(attended.transpose(1, 2).reshape(-1, WIDTH))
        return torch.cat(mixed)

    def _with_fixed(self, own: Tensor, name: str) -> Tensor:
        if name in self.learned:
            return torch.cat([self.learned[name].expand(len(own), -1, -1), own], dim=1)
        self._note(name, own[:, [0, -1]])
        return own

    def _added(self, states: Tensor, inner: Tensor, name: str) -> Tensor:
        return self._normalised(states + self._projected(inner, name), name)

    def _normalised(self, states: Tensor, name: str) -> Tensor:
        weights = ChainMap(self.learned, self._fixed)
        gain, shift = weights[f"{name}.gain"], weights[f"{name}.shift"]
        return functional.layer_norm(states, [WIDTH], gain, shift, epsilon(self._is_cut_short))

    def _projected(self, states: Tensor, name: str) -> Tensor:
        self._note(name, states)
        if f"{name}.left" not in self.learned:
            return self._fixed[f"{name}.bias"].addmm(states, self._fixed[name])
        bias, left, right = (self.learned[f"{name}.{part}"] for part in ("bias", "left", "right"))
        return bias.addmm(states, self._fixed[name]).addmm(states @ left, right)

    def _note(self, name: str, values: Tensor) -> None:
        if self._seen is not None:
            # Of a matrix's inputs only the extremes count.
            is_input = name in self._fixed
            self._seen[name].append(torch.stack(values.aminmax(dim=0)) if is_input else values)

    def _watch(
        self, batches: Sequence[list[list[int]]], first_place: int = 1
    ) -> dict[str, list[Tensor]]:
        """The values that arise inside the network on these texts."""
        seen = self._seen = defaultdict(list)
        with torch.no_grad():
            for tokens in batches:
                self.vectors(tokens, first_place=first_place)
        self._seen = None
        return seen

    def _batches(self, sources: Sources) -> Iterator[Batch]:
        draw = random.Random(0)
        shares, sets = zip(*sources, strict=True)
        decks: list[list[Case]] = [[] for _ in sets]
        while True:
            (source,) = draw.choices(range(len(sets)), shares)
            decks[source] = decks[source] or draw.sample(sets[source], len(sets[source]))
            texts, events = zip(*_drawn_steps(decks[source].pop(), draw), strict=True)
            yield step_tokens(self._public, texts), list(events)


def _drawn_steps(case: Case, draw: random.Random) -> list[tuple[str, str]]:
    steps = (step for sequence in case.sequences for step in sequence.steps)
    distinct = dict.fromkeys((plain(s.text), s.event) for s in steps if names_an_event(s.event))
    sizes = Counter(event for _, event in distinct)
    lots = {step: draw.random() ** sizes[step[1]] ** (1 - SIZE_POWER) for step in distinct}
    return sorted(lots, key=lots.__getitem__)[-TEXTS_IN_BATCH:]


def _contrastive_loss(vectors: Tensor, events: Sequence[str]) -> Tensor:
    """Draws a step to all others of its event (Khosla et al. 2020), and as much to the nearest."""
    own = torch.eye(len(events), dtype=torch.bool)
    same = torch.tensor(np.equal.outer(events, events)) & ~own
    chances = (vectors @ vectors.T / TEMPERATURE).masked_fill(own, -1e4).log_softmax(1)
    to_all = (chances * same).sum(1) / same.sum(1).clamp(min=1)
    to_any = chances.masked_fill(~same, -1e4).logsumexp(1)
    return -(to_all + to_any)[same.any(1)].mean() / 2
