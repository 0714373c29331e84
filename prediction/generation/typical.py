"""A script's most typical sequences: its commonest events in order, in their commonest words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

import numpy as np

from alignment.script.structure import Event, Script
from loomcore.language.arrays import Floats, floats
from loomcore.language.encoder import Encoder
from prediction.generation.examples import Steps

WEIGHT_AFTER_USE = 0.4
"""Later sequences turn to the events that earlier ones left out."""
WORDING_COST_OF_USE = 0.7
CENTRALITY_WEIGHT = 5
COST_OF_STUTTER = 2
LIKENESS_OF_DIFFERENT_EVENTS = 0.75


def typical_sequences(script: Script, encoder: Encoder) -> Iterator[Steps]:
    """Without end, the most typical first. Each is as long as the median sequence."""
    sequences: dict[str, list[str]] = {}
    for step, _ in script.placements():
        sequences.setdefault(step.sequence, []).append(step.text)
    length = round(median(map(len, sequences.values())))
    usage = Counter(x for steps in sequences.values() for x in set().union(*map(_pairs, steps)))
    wordings = [_scored_wordings(event, usage, encoder) for event in script.events]
    weights = floats([event.support * _agreement(event, encoder) ** 2 for event in script.events])
    while True:
        texts = [max(scores, key=scores.__getitem__) for scores in wordings]
        chosen = sorted(_varied_choice(weights, encoder.encode(texts), length))
        yield tuple(texts[index] for index in chosen)
        weights[chosen] *= WEIGHT_AFTER_USE
        for index in chosen:
            wordings[index][texts[index]] -= WORDING_COST_OF_USE


def _pairs(step: str) -> list[tuple[str, str]]:
    return list(pairwise(["", *step.split(), ""]))


def _agreement(event: Event, encoder: Encoder) -> float:
    """The mean likeness of its steps. A heap of unlike steps is not a common event."""
    centre = encoder.encode([step.text for step in event.descriptions]).mean(axis=0)
    return float(centre @ centre)


def _scored_wordings(
    event: Event, usage: Counter[tuple[str, str]], encoder: Encoder
) -> dict[str, float]:
    """A good wording says what the event's other steps say, in word pairs that many use."""
    texts = [step.text for step in event.descriptions]
    vectors = encoder.encode(texts)
    return {
        text: CENTRALITY_WEIGHT * centrality
        + float(np.log([usage[pair] for pair in _pairs(text)]).mean())
        - COST_OF_STUTTER * _stutters(text.split())
        for text, centrality in zip(texts, (vectors @ vectors.mean(axis=0)).tolist(), strict=True)
    }


def _stutters(words: Sequence[str]) -> bool:
    """Small models write "put eggs in eggs"."""
    long = [word for word in words if len(word) > 3]
    return len(set(long)) < len(long)


def _varied_choice(weights: Floats, vectors: Floats, count: int) -> Iterator[int]:
    """The heaviest events. Each choice discounts the events that say much the same."""
    novelty = ((1 - vectors @ vectors.T) / (1 - LIKENESS_OF_DIFFERENT_EVENTS)).round(3).clip(0, 1)
    left = weights.copy()
    for _ in range(count):
        if left.any():
            yield (best := int(left.argmax()))
            left *= np.sqrt(novelty[best])
