"""The hidden walk through a script, and where it stands at a gap."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from loomcore.language.arrays import Indices
from prediction.narrative.predictors.interface import Scores


class Causes(NamedTuple):
    """A number for each way to tell an event: from a state, or aside from a script."""

    states: Scores
    asides: Scores


@dataclass(frozen=True)
class Lattice:
    """Each script has a state for its start, then one for each event. An aside keeps the state."""

    scripts: Indices
    """For each state, its script."""
    moves: csr_array
    """The probability that the column is the next event told. None leads to another script."""
    priors: Scores
    aside_rates: Scores
    """For each script, the share of told events that are not its own."""

    def at_gap(self, before: Iterable[Causes], after_reversed: Iterable[Causes]) -> Causes:
        """From the likelihoods of the events around it, the probability of each cause.

        This is the forward-backward algorithm, with nothing observed in the gap.
        """
        past, future = self._start, np.ones(len(self.scripts))
        for seen in before:
            moved, stayed = self._weights(seen)
            past = _scaled(moved * (self._arrivals @ past) + stayed * past)
        for seen in after_reversed:
            moved, stayed = self._weights(seen)
            future = _scaled(self.moves @ (moved * future) + stayed * future)
        moved = (1 - self._rates) * (self._arrivals @ past) * future
        stayed = self._rates * past * future
        total = moved.sum() + stayed.sum()
        return Causes(moved / total, np.bincount(self.scripts, stayed) / total)

    def _weights(self, seen: Causes) -> tuple[Scores, Scores]:
        return (1 - self._rates) * seen.states, self._rates * seen.asides[self.scripts]

    @cached_property
    def _start(self) -> Scores:
        return np.where(np.diff(self.scripts, prepend=-1), self.priors[self.scripts], 0)

    @cached_property
    def _rates(self) -> Scores:
        return self.aside_rates[self.scripts]

    @cached_property
    def _arrivals(self) -> csr_array:
        return self.moves.T.tocsr()


def _scaled(weights: Scores) -> Scores:
    """The floor keeps past and future from ruling each other out."""
    return np.asarray(weights / weights.sum()).clip(min=1e-100)
