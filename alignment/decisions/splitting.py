"""Proposing how to split an event in two, by its steps' words and places."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from acquisition.corpus.records import StepKey
from alignment.decisions.wording import stems
from alignment.script.structure import Event, Script
from loomcore.messages.refusal import Refusal, unknown

MAX_STEMS = 200
STARTS = 12
ROUNDS = 8
WEIGHT_OF_PLACE = 2.0

Floats = NDArray[np.float64]
Sides = NDArray[np.bool_]


def propose_split(script: Script, event_id: str) -> list[StepKey]:
    """The steps of the smaller part.

    Two-means clustering starts from each common word, and from early against late steps.
    """
    events = {event.id: event for event in script.events}
    if event_id not in events:
        raise unknown("event", event_id, events)
    if len((event := events[event_id]).descriptions) < 2:
        raise Refusal(f'"{event.label}" has too few steps to split.')
    words, place = _words(script, event), _places(script, event)
    features = np.column_stack([words, WEIGHT_OF_PLACE * place])
    first_alone = np.arange(len(place)) == 0
    starts = [first_alone, place > place.mean(), *(words[:, :STARTS] > 0).T]
    tried = [_two_means(features, start) for start in starts if 0 < start.sum() < len(start)]
    sides = max(tried, key=lambda sides: _separation(features, sides))
    smaller = sides if 2 * sides.sum() <= len(sides) else ~sides
    return [step.key for step, moves in zip(event.descriptions, smaller, strict=True) if moves]


def _words(script: Script, event: Event) -> Floats:
    """A unit row of stems for each step, commonest first. Stems of many events weigh little."""
    worded = [stems(step.text) for step in event.descriptions]
    common = Counter(stem for words in worded for stem in sorted(words)).most_common(MAX_STEMS)
    spread = Counter(
        stem
        for other in script.events
        for stem in stems(" ".join(s.text for s in other.descriptions))
    )
    weights = np.log1p([len(script.events) / spread[stem] for stem, _ in common])
    rows = np.array([[stem in words for stem, _ in common] for words in worded]) * weights
    unit: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-9)
    return unit


def _places(script: Script, event: Event) -> Floats:
    """Each step's place in its sequence, averaged over the steps with the same words."""
    ends: Counter[str] = Counter()
    for step, _ in script.placements():
        ends[step.sequence] = max(ends[step.sequence], step.position)
    places = [step.position / (ends[step.sequence] + 1) for step in event.descriptions]
    wordings = [step.text.casefold() for step in event.descriptions]
    _, wording = np.unique(wordings, return_inverse=True)
    means: Floats = np.bincount(wording, places) / np.bincount(wording)
    return means[wording]


def _two_means(features: Floats, sides: Sides) -> Sides:
    for _ in range(ROUNDS):
        one, other = features[sides].mean(axis=0), features[~sides].mean(axis=0)
        nearer = (features - (one + other) / 2) @ (one - other) > 0
        if 0 < nearer.sum() < len(nearer):
            sides = nearer
    return sides


def _separation(features: Floats, sides: Sides) -> float:
    gap = features[sides].mean(axis=0) - features[~sides].mean(axis=0)
    return float(gap @ gap * sides.sum() * (~sides).sum())
