"""Choosing the steps that the link and pair tasks ask about. One script gives one choice."""

import random
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from itertools import cycle, islice
from typing import NamedTuple

from acquisition.corpus.records import StepKey
from alignment.script.structure import Description, Event, Script
from loomcore.language.words import folded_words

ARTICLES = {"a", "an", "the"}
UNKNOWN_CONFIDENCE = 0.5
TRIES_FOR_EACH_PAIR = 20


class LinkQuestion(NamedTuple):
    step: StepKey
    other_sequence: str
    known_position: int | None = None


def doubtful_links(script: Script, linked: Container[StepKey]) -> Iterator[LinkQuestion]:
    """Yields doubtful steps to link, each wording once and those that many share first.

    Each goes with the sequence that most surely holds the events that it might belong to.
    """
    sureness: dict[str, dict[str, float]] = defaultdict(dict)
    doubt: dict[str, float] = defaultdict(float)
    most_doubtful: dict[str, tuple[Description, Event | None]] = {}
    for step, event in sorted(script.placements(), key=lambda pair: -_confidence(*pair)):
        if event:
            sureness[event.id].setdefault(step.sequence, _confidence(step, event))
        if step.key not in linked:
            doubt[_wording(step)] += 1 - _confidence(step, event)
            most_doubtful[_wording(step)] = step, event
    breadth = Counter(sequence for holders in sureness.values() for sequence in holders)
    uses: Counter[str] = Counter()
    for wording in sorted(doubt, key=lambda wording: (-doubt[wording], wording)):
        step, event = most_doubtful[wording]
        rivals = [*([event.id] if event else []), *(one.event for one in step.runners_up)]
        fits = {
            other: (
                round(sum(sureness[rival].get(other, 0) for rival in rivals), 1),
                held - uses[other],
            )
            for other, held in breadth.items()
            if other != step.sequence
        }
        if fits:
            uses[other := max(fits, key=fits.__getitem__)] += 1
            yield LinkQuestion(step.key, other)


def identical_steps(script: Script) -> Iterator[tuple[StepKey, StepKey]]:
    """Yields pairs of steps with the same words, each its sequence's only one in their event."""
    for event in script.events:
        held = Counter(step.sequence for step in event.descriptions)
        by_wording: dict[str, list[StepKey]] = defaultdict(list)
        for step in event.descriptions:
            if held[step.sequence] == 1:
                by_wording[_wording(step)].append(step.key)
        if len(same := max(by_wording.values(), key=len, default=[])) > 1:
            yield same[0], same[-1]


def first_and_last_steps(script: Script) -> Iterator[tuple[StepKey, StepKey]]:
    """Yields the first and last step of each sequence that starts and ends as others do."""
    paths: dict[str, list[tuple[StepKey, str]]] = defaultdict(list)
    for step, event in script.placements():
        paths[step.sequence].append((step.key, event.id if event else ""))
    spans = [(min(path), max(path)) for path in paths.values()]
    usual = Counter((first[1], last[1]) for first, last in spans)
    for (first, start), (last, end) in spans:
        if start and end and start != end and usual[start, end] > 1:
            yield first, last


def sample_pairs(script: Script, count: int) -> list[tuple[StepKey, StepKey]]:
    """Draws pairs in turn from one event, from two events joined by an edge, and from anywhere.

    Pairs drawn from anywhere are hardly ever paraphrases, so Regneri et al. (2010) also mixed in
    pairs that their system had joined.
    """
    draw = random.Random(script.scenario)
    events = {event.id: event.descriptions for event in script.events}
    placed = [(step, event.id) for step, event in script.placements() if event]
    everywhere = [step for step, _ in script.placements()]
    neighbours: dict[str, list[Description]] = defaultdict(list)
    for edge in script.edges:
        neighbours[edge.before] += events[edge.after]
        neighbours[edge.after] += events[edge.before]
    pools = cycle([events, neighbours, None])
    pairs: dict[frozenset[str], tuple[StepKey, StepKey]] = {}
    for pool in islice(pools, count * TRIES_FOR_EACH_PAIR if placed else 0):
        one, event_id = draw.choice(placed)
        if pool is None:
            one = draw.choice(everywhere)
        other = draw.choice((pool and pool.get(event_id)) or everywhere)
        wordings = frozenset([_wording(one), _wording(other)])
        if len(wordings) == 2 and one.sequence != other.sequence:
            pairs.setdefault(wordings, (one.key, other.key))
        if len(pairs) == count:
            break
    return list(pairs.values())


def _confidence(step: Description, event: Event | None) -> float:
    return step.confidence if event and step.confidence is not None else UNKNOWN_CONFIDENCE


def _wording(step: Description) -> str:
    return " ".join(word for word in folded_words(step.text) if word not in ARTICLES)
