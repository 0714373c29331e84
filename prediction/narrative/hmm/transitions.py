"""The moves between a script's events, from its sequences and its edges."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import block_diag, csr_array

from prediction.narrative.hmm.lattice import Lattice
from prediction.narrative.hmm.sources import ToldScript
from prediction.narrative.predictors.interface import Scores
from textmapping.mapping.order import USUAL_SPREAD, event_order, paths_between, sequence_tellings

STRAY = 0.05
"""The share of moves that go to any event, whatever the order."""
LEAST_ASIDE_RATE = 0.2
"""Steps hold few asides, and the stories that people ask about hold many."""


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
    """Row 0 is the start. Later events get a share by their nearness, so any may be skipped."""
    ids = [event.id for event in told.script.events]
    moves = np.zeros((len(ids) + 1, len(ids) + 1))
    if ids:
        order = event_order(sequence_tellings(told.script, ids), paths_between(told.script, ids))
        first = order.counts * np.exp(-order.places / USUAL_SPREAD)
        usual = np.vstack([first / first.sum(), order.next])
        moves[:, 1:] = (1 - STRAY) * usual + STRAY * order.counts / order.counts.sum()
    return moves


def _aside_rate(told: ToldScript) -> float:
    """Stories that were never mapped say nothing about it."""
    if not (ids := {event.id for event in told.script.events}):
        return 1.0
    marks = ([event.type not in ids for event in one.events] for one in told.tellings)
    asides = [mark for one in marks if not all(one) for mark in one]
    return max((sum(asides) + 1) / (len(asides) + 2), LEAST_ASIDE_RATE)
