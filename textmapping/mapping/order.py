"""The order in which a script's events are told, as probabilities."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
from scipy.special import expit

from alignment.script.structure import Script
from loomcore.language.arrays import Floats, floats, shares

PlacedEvents = Sequence[tuple[int, float]]
"""The events of one sequence or story: each one's index, and its place from 0 to 1."""

# Each prior counts as this many observations.
WEIGHT_OF_PLACES = 2
WEIGHT_OF_EDGES = 2
WEIGHT_OF_NEARNESS = 6
USUAL_SPREAD = 0.2


@dataclass(frozen=True)
class EventOrder:
    """How often and where each event is told, and in which order with each other one."""

    counts: Floats
    places: Floats
    spreads: Floats
    """The standard deviation of each event's place."""
    before: Floats
    """The probability that the row's event comes before the column's."""
    next: Floats
    """The probability that the column's event directly follows the row's."""


def placed_events(script: Script, types: Sequence[str]) -> list[PlacedEvents]:
    """Lists each sequence's events, and then the script's own order, which has every event."""
    indices = {name: index for index, name in enumerate(types)}
    sequences = defaultdict[str, list[str]](list)
    for step, event in sorted(script.placements(), key=lambda pair: pair[0].key):
        sequences[step.sequence].append(event.id if event else "")
    return [
        [(indices[name], (i + 0.5) / len(names)) for i, name in enumerate(names) if name in indices]
        for names in (*sequences.values(), [event.id for event in script.events])
    ]


def paths_between(script: Script, types: Sequence[str]) -> Floats:
    """For each two types, 1 if the script has a path from the first to the second."""
    graph = nx.DiGraph((edge.before, edge.after) for edge in script.edges)
    later = {name: nx.descendants(graph, name) for name in graph}
    return floats([[other in later.get(one, ()) for other in types] for one in types])


def event_order(texts: Sequence[PlacedEvents], paths: Floats) -> EventOrder:
    counts, places, spreads = _places(texts, len(paths))
    earlier, adjacent = WEIGHT_OF_EDGES * paths, np.zeros_like(paths)
    for text in texts:
        events = [event for event, _ in text]
        for matrix, pairs in ((earlier, combinations(events, 2)), (adjacent, pairwise(events))):
            for pair in pairs:
                matrix[pair] += 1
    gaps = places - places[:, None]
    by_place = expit(1.7 * gaps / np.hypot(spreads, spreads[:, None]))  # Nearly the normal curve.
    before = (earlier + WEIGHT_OF_PLACES * by_place) / (earlier + earlier.T + WEIGHT_OF_PLACES)
    nearness = shares(before * np.exp(-abs(gaps) / USUAL_SPREAD) * np.sqrt(counts + 3))
    following = shares(adjacent + WEIGHT_OF_NEARNESS * nearness)
    return EventOrder(counts, places, spreads, floats(before), following)


def _places(texts: Sequence[PlacedEvents], size: int) -> tuple[Floats, Floats, Floats]:
    told = np.array([pair for text in texts for pair in text]).reshape(-1, 2)
    events, places = told[:, 0].astype(int), told[:, 1]
    counts = np.bincount(events, minlength=size)
    means = (np.bincount(events, places, size) + 0.1) / (counts + 0.2)
    squares = np.bincount(events, (places - means[events]) ** 2, size)
    spreads = ((squares + 2 * USUAL_SPREAD**2) / (counts + 2)) ** 0.5
    return floats(counts), floats(means), floats(spreads)
