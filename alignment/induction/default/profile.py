"""The events as a hidden Markov profile, to which all sequences are aligned at once."""

import numpy as np

from alignment.induction.default.guidance import Guidance
from alignment.induction.default.layout import Layout, Subset
from alignment.induction.grouping import UNASSIGNED
from loomcore.language.arrays import Floats, Indices, shares, softmax, unit

ORDER_WEIGHT = 0.5
"""The order counts for less than 1, because the evidence has seen each step's neighbours."""
SMOOTHING = 30.0
"""How many steps' worth of weight the general order of events has in each transition."""

MIN_SUPPORT = 0.04
"""An event needs this share of the sequences that hold the commonest event, and at least two."""
FEW_SEQUENCES = 4
"""Among this few sequences, what one person wrote is an event too."""
MAX_EVENTS = 200
SHARPNESS = 10.0
SIZE_WEIGHT = 0.5
OFF_TOPIC_COSINE = 0.2
TEMPERING = 0.58
"""Probabilities are raised to this power. They are too sure, as each step shaped its event."""


class Profile:
    """A state for each well-supported cluster, and a last one for steps that fit none."""

    def __init__(
        self,
        clusters: Indices,
        signatures: Floats,
        sample: Subset,
        guidance: Guidance,
        granularity: float,
    ) -> None:
        members = clusters[:, None] == np.arange(clusters.max() + 1)
        members[guidance.left_out] = False
        support = np.count_nonzero(sample.layout.maxima(members), axis=0)
        few = len(sample.layout.lengths) <= FEW_SEQUENCES
        self._min_support = (
            1 if few else max(2, round(MIN_SUPPORT / granularity**0.5 * support.max()))
        )
        kept = support >= self._min_support
        kept[np.argsort(-support, kind="stable")[MAX_EVENTS:]] = False
        kept[clusters[guidance.placed]] = True
        members = members[:, kept]

        self.members = members.astype(np.float32)
        self.centres = unit(self.members.T @ signatures)
        self._log_sizes = np.log(members.sum(axis=0) / len(sample.layout.lengths), dtype="f4")
        decided = np.r_[guidance.placed, guidance.left_out]
        self._decided_rows = sample.rows[decided]
        self._decided_states = np.c_[members, ~members.any(axis=1)][decided]

    def align(self, cosines: Floats, layout: Layout) -> tuple[Indices, Floats]:
        """Each step's likeliest event, and its probability of each."""
        scores = SHARPNESS * (cosines - OFF_TOPIC_COSINE) + SIZE_WEIGHT * self._log_sizes
        evidence = softmax(np.pad(scores, ((0, 0), (0, 1))))
        evidence[self._decided_rows] = self._decided_states
        probabilities = self._without_deserted(posteriors(evidence, layout), layout)
        states = probabilities.argmax(axis=1)
        states[states == len(self.centres)] = UNASSIGNED
        return states, shares(probabilities**TEMPERING)[:, :-1]

    def _without_deserted(self, probabilities: Floats, layout: Layout) -> Floats:
        """Takes out the small events that lost most of their steps in the alignment."""
        members = probabilities == probabilities.max(axis=1, keepdims=True)
        kept = np.count_nonzero(layout.maxima(members), axis=0) >= self._min_support
        kept |= self._decided_states.any(axis=0)
        kept[-1] = True
        return shares(probabilities * kept)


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
