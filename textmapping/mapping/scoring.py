"""Scoring mapped stories against labelled ones: their mentions and their coreference chains."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from loomcore.messages.refusal import Refusal
from textmapping.stories.mentions import MappedStory, first_word, last_word


class TypedSpan(NamedTuple):
    start: int
    end: int
    type: str


@dataclass(frozen=True, slots=True)
class MappingScores:
    event_typing: float
    """The share of the gold script events whose first candidate is right."""
    event_f1: float
    participant_f1: float
    missing_stories: int
    """How many gold stories were not mapped. All their mentions count as missed."""


@dataclass(frozen=True, slots=True)
class ChainScores:
    """The F1 of each coreference measure. Chains of one mention are left out on both sides."""

    muc: float
    bcubed: float
    ceaf: float

    @property
    def conll(self) -> float:
        return (self.muc + self.bcubed + self.ceaf) / 3


def score_mapping(mapped: Iterable[MappedStory], gold: Sequence[MappedStory]) -> MappingScores:
    """Scores the mentions. An event is found at its first word, and a participant at its last."""
    by_id = {one.story.id: one for one in mapped}
    counts = Counter[str]()
    for truth in gold:
        counts.update(_counts(by_id.get(truth.story.id) or MappedStory(truth.story, None), truth))
    if not counts["gold events"]:
        raise Refusal("The gold stories have no labelled script event to score against.")
    return MappingScores(
        counts["typed"] / counts["gold events"],
        2 * counts["right events"] / (counts["gold events"] + counts["found events"]),
        2 * counts["right participants"] / max(counts["all participants"], 1),
        sum(truth.story.id not in by_id for truth in gold),
    )


def score_chains(mapped: Iterable[MappedStory], gold: Sequence[MappedStory]) -> ChainScores:
    """Scores the chains as CoNLL 2012 does, with mentions known by where their head ends."""
    found = {one.story.id: _chains(one) for one in mapped}
    totals = np.zeros((3, 4))
    for truth in gold:
        ours, theirs = found.get(truth.story.id, []), _chains(truth)
        totals += np.hstack([_credit(ours, theirs), _credit(theirs, ours)])
    precision, recall = (totals[:, ::2] / totals[:, 1::2].clip(min=1)).T
    return ChainScores(*(2 * precision * recall / (precision + recall).clip(min=1e-12)).tolist())


def _counts(found: MappedStory, truth: MappedStory) -> dict[str, int]:
    text = truth.story.text
    gold_events = {TypedSpan(*first_word(text, m), m.type) for m in truth.events if m.type}
    gold_heads = {TypedSpan(*last_word(text, m), m.type) for m in truth.participants if m.type}
    events = [TypedSpan(m.start, m.end, m.type) for m in found.events if m.type]
    guesses = [
        TypedSpan(m.start, m.end, m.candidates[0].type) for m in found.events if m.candidates
    ]
    heads = [TypedSpan(*last_word(text, m), m.type) for m in found.participants if m.type]
    return {
        "gold events": len(gold_events),
        "found events": len(events),
        "right events": _count_right(gold_events, events),
        "typed": _count_right(gold_events, guesses),
        "all participants": len(gold_heads) + len(heads),
        "right participants": _count_right(gold_heads, heads),
    }


def _count_right(gold: Iterable[TypedSpan], found: Sequence[TypedSpan]) -> int:
    """Counts the gold words that lie in a found span of the same type, using each span once."""
    free = sorted(found)
    for word in sorted(gold):
        overlapping = (span for span in free if span.start < word.end and word.start < span.end)
        if match := next((span for span in overlapping if span.type == word.type), None):
            free.remove(match)
    return len(found) - len(free)


def _chains(story: MappedStory) -> list[set[int]]:
    chains = ({mention.end for mention in chain} for chain in story.chains())
    return [chain for chain in chains if len(chain) > 1]


def _credit(chains: list[set[int]], others: list[set[int]]) -> NDArray[np.float64]:
    """For each measure, the credit that `others` give these chains, and the most they could."""
    sizes, other_sizes = (np.array(list(map(len, some)), float) for some in (chains, others))
    shared = np.array([[len(a & b) for b in others] for a in chains], float)
    shared = shared.reshape(len(chains), len(others))
    likeness = 2 * shared / np.add.outer(sizes, other_sizes)
    return np.array(
        [
            [(shared - 1).clip(min=0).sum(), (sizes - 1).sum()],
            [((shared**2).sum(axis=1) / sizes).sum(), sizes.sum()],
            [likeness[linear_sum_assignment(-likeness)].sum(), len(chains)],
        ]
    )
