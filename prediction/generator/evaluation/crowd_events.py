"""Matching single steps to the crowd's events, for the evaluation's coverage and order."""

from collections.abc import Sequence

import numpy as np

from alignment.script.structure import Script
from alignment.script.thinning import order_of
from loomcore.language.encoder import Encoder
from loomcore.language.words import plain

MIN_LIKENESS = 0.7
"""With this, about four in five of other people's steps find an event."""
NEIGHBOURS = 5
SHARPNESS = 20


class CrowdEvents:
    """Finds the event of the crowd's script that a step describes, by its nearest steps."""

    def __init__(self, script: Script, encoder: Encoder) -> None:
        self.script, self._encoder = script, encoder
        steps = [(i, s.text) for i, event in enumerate(script.events) for s in event.descriptions]
        self._owners = np.array([index for index, _ in steps])
        self._vectors = encoder.encode([plain(text) for _, text in steps])
        self._order = order_of(script.events, script.edges)

    def find(self, steps: Sequence[str]) -> list[int | None]:
        """Find the index of each step's event, or None if the crowd wrote nothing like it."""
        if not (steps and self.script.events):
            return [None] * len(steps)
        vectors = self._encoder.encode([plain(step) for step in steps])
        return [self._vote(self._vectors @ vector) for vector in vectors]

    def _vote(self, likeness: np.ndarray) -> int | None:
        if likeness.max() < MIN_LIKENESS:
            return None
        cut = max(len(likeness) - NEIGHBOURS, 0)
        near = np.flatnonzero(likeness >= np.partition(likeness, cut)[cut])
        nearest = near[np.argsort(-likeness[near], kind="stable")[:NEIGHBOURS]]
        return int(
            np.bincount(self._owners[nearest], np.exp(SHARPNESS * likeness[nearest])).argmax()
        )

    def coverage(self, found: Sequence[int | None]) -> float:
        """Return the share of the crowd's events that were found, weighted by their support."""
        supports = [event.support for event in self.script.events]
        return sum(supports[i] for i in set(found) if i is not None) / max(sum(supports), 1)

    def agrees(self, first: int | None, second: int | None) -> bool | None:
        """Tell whether the crowd has two events in this order, or None if it leaves them free."""
        if first is None or second is None:
            return None
        if self._order.holds(first, second):
            return True
        return False if self._order.holds(second, first) else None
