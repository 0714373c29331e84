"""The hidden walk through a script: its moves between events, and where it stands at a gap."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import block_diag, csr_array

from loomcore.language.arrays import Indices
from prediction.predictors.hmm.told_scripts import ToldScript
from prediction.predictors.interface import Scores
from textmapping.mapping.order import USUAL_SPREAD, event_order, paths_between, placed_events

STRAY = 0.05
"""The share of moves that go to any event, whatever the order."""
LEAST_ASIDE_RATE = 0.2
"""Steps hold few asides, and the stories that people ask about hold many."""


class Causes(NamedTuple):
    """A number for each way to tell an event: from a state, or aside from a script."""

    states: Scores
    asides: Scores


@dataclass(frozen=True)
class Lattice:
    """The states of all scripts and the moves between them.

    Each script has a state for its start, then one for each event. An aside keeps the state.
    """

    scripts: Indices
    """The number of each state's script."""
    moves: csr_array
    """The probability that the column is the next event told. None leads to another script."""
    priors: Scores
    aside_rates: Scores
    """The share of each script's told events that are not its own."""

    def at_gap(self, before: Iterable[Causes], after_reversed: Iterable[Causes]) -> Causes:
        """Find each cause's probability in the gap, from the likelihoods of the events around it.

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
    """Scale the weights to sum 1, with a floor that keeps past and future from cancelling out."""
    return np.asarray(weights / weights.sum()).clip(min=1e-100)


def lattice_of(told: Sequence[ToldScript]) -> Lattice:
    blocks = [_moves(one) for one in told]
    sizes = np.array([len(one.tellings) + 1 for one in told])
    return Lattice(
        np.repeat(np.arange(len(told)), [len(block) for block in blocks]),
        csr_array(block_diag([csr_array(block) for block in blocks], "csr")),
        sizes / sizes.sum(),
        np.array([_aside_rate(one) for one in told]),
    )


def _moves(told: ToldScript) -> Scores:
    """Return a script's moves. Row 0 is the start, and any event may be skipped."""
    ids = [event.id for event in told.script.events]
    moves = np.zeros((len(ids) + 1, len(ids) + 1))
    if ids:
        order = event_order(placed_events(told.script, ids), paths_between(told.script, ids))
        first = order.counts * np.exp(-order.places / USUAL_SPREAD)
        usual = np.vstack([first / first.sum(), order.next])
        moves[:, 1:] = (1 - STRAY) * usual + STRAY * order.counts / order.counts.sum()
    return moves


def _aside_rate(told: ToldScript) -> float:
    """Estimate the share of asides. Stories that were never mapped say nothing about it."""
    if not (ids := {event.id for event in told.script.events}):
        return 1.0
    marks = ([event.type not in ids for event in one.events] for one in told.tellings)
    asides = [mark for one in marks if not all(one) for mark in one]
    return max((sum(asides) + 1) / (len(asides) + 2), LEAST_ASIDE_RATE)
