"""Drafting by consensus: aligning many samples into a script, and picking its typical sequences."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from acquisition.corpus.records import MODEL_WRITTEN
from alignment.induction.methods import MIN_SEQUENCES
from alignment.induction.pipeline import induce_script
from alignment.script.structure import Event, Script
from alignment.script.thinning import readable_support, without_loose_ends, without_rare_events
from loomcore.language.arrays import Floats, floats
from loomcore.language.encoder import Encoder
from loomcore.language.steps.encoder import for_language
from loomcore.messages.refusal import Refusal
from prediction.cleanup.stages import Cleaner, without_repeats
from prediction.formats.step_lists import Steps, as_records

MIN_RELEVANCE = 0.1
"""It is lenient, since a stray step finds no agreement anyway."""
MIN_STEPS = 3
MIN_SHARE_OF_SAMPLES = 0.1
WEIGHT_AFTER_USE = 0.4
"""Later sequences turn to the events that earlier ones left out."""
WORDING_COST_OF_USE = 0.7
CENTRALITY_WEIGHT = 5
COST_OF_STUTTER = 2
LIKENESS_OF_DIFFERENT_EVENTS = 0.75


class Draft(NamedTuple):
    """A model-written script, with its typical sequences."""

    script: Script
    sequences: list[Steps]
    """The typical sequences, the most typical first."""

    @property
    def model(self) -> str:
        """The name of the model that wrote it."""
        return str(self.script.provenance.get("language_model", ""))

    def credited_to(self, model: str, **settings: int) -> "Draft":
        own = {"origin": MODEL_WRITTEN, "language_model": model, **settings}
        provenance: dict[str, Any] = {**self.script.provenance, **own}
        return self._replace(script=replace(self.script, provenance=provenance))


def find_consensus(samples: Sequence[Steps], cleaner: Cleaner, count: int) -> Draft:
    cleaned = (without_repeats(cleaner.relevant(steps, MIN_RELEVANCE)) for steps in samples)
    usable = [cleaner.in_order(steps) for steps in cleaned if len(steps) >= MIN_STEPS]
    if len(usable) < MIN_SEQUENCES:
        raise Refusal(
            f'The model wrote too few lists of steps that fit "{cleaner.scenario}". Name an '
            'everyday activity, such as "making tea", or fine-tune the model for longer.'
        )
    return consensus_of(cleaner.scenario, usable, cleaner.encoder, count)


def consensus_of(scenario: str, samples: Sequence[Steps], encoder: Encoder, count: int) -> Draft:
    """Find what samples agree on, taking their steps and order as they are."""
    script = induce_script(as_records(scenario, samples, prefix=f"{MODEL_WRITTEN}-"), encoder)
    encoder = for_language(encoder, script.language)
    typical = dict.fromkeys(islice(typical_sequences(script, encoder), 2 * count))
    return Draft(_agreed(script), list(typical)[:count])


def _agreed(script: Script) -> Script:
    """Keep the events that enough samples share. The steps of the others become unassigned."""
    most = max(event.support for event in script.events)
    least = max(round(MIN_SHARE_OF_SAMPLES * script.sequence_count), readable_support(script), 2)
    return without_loose_ends(without_rare_events(script, min(least, most)))


def typical_sequences(script: Script, encoder: Encoder) -> Iterator[Steps]:
    """Yield the commonest events in order and in their commonest words, again and again.

    The most typical sequence comes first. Each is as long as the median sequence.
    """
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
    """Return the mean likeness of an event's steps. A heap of unlike steps is no common event."""
    centre = encoder.encode([step.text for step in event.descriptions]).mean(axis=0)
    return float(centre @ centre)


def _scored_wordings(
    event: Event, usage: Counter[tuple[str, str]], encoder: Encoder
) -> dict[str, float]:
    """Score each wording by how well it says what the others say, in word pairs that many use."""
    texts = [step.text for step in event.descriptions]
    vectors = encoder.encode(texts)
    return {
        text: CENTRALITY_WEIGHT * centrality
        + float(np.log([usage[pair] for pair in _pairs(text)]).mean())
        - COST_OF_STUTTER * _stutters(text.split())
        for text, centrality in zip(texts, (vectors @ vectors.mean(axis=0)).tolist(), strict=True)
    }


def _stutters(words: Sequence[str]) -> bool:
    """Tell whether a word is repeated, as when a small model writes "put eggs in eggs"."""
    long = [word for word in words if len(word) > 3]
    return len(set(long)) < len(long)


def _varied_choice(weights: Floats, vectors: Floats, count: int) -> Iterator[int]:
    """Choose the heaviest events. Each choice discounts the events that say much the same."""
    novelty = ((1 - vectors @ vectors.T) / (1 - LIKENESS_OF_DIFFERENT_EVENTS)).round(3).clip(0, 1)
    left = weights.copy()
    for _ in range(count):
        if left.any():
            yield (best := int(left.argmax()))
            left *= np.sqrt(novelty[best])
