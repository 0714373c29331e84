"""The forward-backward algorithm over all sequences at once."""

import numpy as np

from alignment.induction.default.layout import Layout
from loomcore.language.arrays import Floats, shares

ORDER_WEIGHT = 0.5
"""The order counts for less than 1, because the evidence has seen each step's neighbours."""
SMOOTHING = 30.0
"""How many steps' worth of weight the general order of events has in each transition."""


def posteriors(evidence: Floats, layout: Layout) -> Floats:
    """Each step's probability of each state, given its own `evidence` and its whole sequence.

    Any state may follow any other, since people skip, repeat and reorder events.
    """
    usual = evidence.mean(axis=0) + 1e-6
    ends = [evidence[layout.starts], evidence[layout.starts + layout.lengths - 1]]
    opening, closing = (_lift(end.sum(0)[None], usual[None], usual) for end in ends)
    transitions = _transitions(evidence, layout, usual)
    past = _sweep(evidence, layout, opening, transitions, backwards=False)
    future = _sweep(evidence, layout, closing, transitions.T, backwards=True)
    return shares(past * evidence * future)


def _transitions(evidence: Floats, layout: Layout, usual: Floats) -> Floats:
    later = np.flatnonzero(layout.steps_before)
    adjacent = evidence[later - 1].T @ evidence[later]
    precedes = layout.running_total(evidence).T @ evidence + 0.5
    return _lift(adjacent, shares(precedes / (precedes + precedes.T) * usual), usual)


def _lift(counts: Floats, expected: Floats, usual: Floats) -> Floats:
    """How much likelier each state is than usual, as `evidence` already knows their sizes."""
    lift: Floats = (shares(counts + SMOOTHING * expected) / usual) ** ORDER_WEIGHT
    return lift


def _sweep(
    evidence: Floats, layout: Layout, first: Floats, transitions: Floats, backwards: bool
) -> Floats:
    """What the steps on one side of each step say about its state."""
    messages = np.tile(first, (len(evidence), 1))
    for rows in layout.columns(backwards)[1:]:
        previous = rows + 1 if backwards else rows - 1
        messages[rows] = shares(messages[previous] * evidence[previous]) @ transitions
    return messages
