"""Finding the mark whose holders most plainly do a scenario in another way than the rest.

Many marks avoid each other: two words for one thing, two copies of one event, a summary and its
details. Another way shows in three things at once. Its people skip a usual event where they do
their own. More events differ than that one. And they do without a prop that the others need.
"""

from typing import NamedTuple

import numpy as np

from alignment.induction.tracks.contrast import Contrast
from alignment.induction.tracks.marks import NONE, Marks
from loomcore.language.arrays import Floats, Indices, cosines, floats

CHANCE_EVIDENCE = 1.5
"""Each event's evidence counts beyond this, so that dozens of slight differences add up to none."""
NOISY_UP_TO = 150
"""Among more sequences, less of the evidence is chance."""
EVENT_LIFT, PROP_LIFT = 2.0, 3.0
"""One side holds an event or a prop so many times as often as the other, for it to count."""
NEAR = 0.25
"""The standard deviation of the distance in place between two steps that replace each other."""
COMPANION_WEIGHT = 0.5
MAX_SHARE_OF_SAME_STEPS = 0.3
WITHOUT_OWN_PROP = 0.2
THEIRS_FROM, SAME_PLACES = 0.5, 0.8
SHARE_WITH_WIDER_PROP, WIDER = 0.75, 1.5


class Fork(NamedTuple):
    strength: float
    takers: Floats
    """For each sequence, 1 if it holds the mark and skips the usual event."""
    others: Floats


def strongest_fork(marks: Marks, min_takers: float) -> Fork | None:
    """The best of the marks that half of the sequences hold at most."""
    seeds = np.flatnonzero(marks.holds.mean(axis=0) <= 0.5)
    events = np.flatnonzero(marks.word == NONE)
    if not len(seeds) or not len(events):
        return None
    holders = Holders(marks, seeds)
    skipped, companions = holders.differences(events)
    has_seed, has_usual = marks.holds.T[seeds], marks.holds.T[events[skipped.argmax(axis=1)]]
    takers = has_seed * (1 - has_usual)
    strengths = _beyond_one_event(skipped, companions) * holders.props() * marks.detail[seeds]
    strengths *= takers.sum(axis=1) >= min_takers
    best = strengths.round(3).argmax()
    return _widened(Fork(float(strengths[best]), takers[best], 1 - has_seed[best]), marks)


def _widened(fork: Fork, marks: Marks) -> Fork:
    """A mark may show only a part of a track: those who use lighter fluid all use charcoal."""
    inside, outside, _ = (
        row for (row,) in Contrast.of(fork.takers[None], fork.others[None], marks.holds)
    )
    users = marks.holds.sum(axis=0)
    is_theirs = marks.is_prop & (inside >= SHARE_WITH_WIDER_PROP) & (inside > EVENT_LIFT * outside)
    is_wider = (users > WIDER * (1 - fork.others).sum()) & (2 * users <= len(marks.holds))
    if not (widths := users * (is_theirs & is_wider)).any():
        return fork
    has_prop = marks.holds[:, widths.argmax()]
    return Fork(fork.strength, has_prop, 1 - has_prop)


def _beyond_one_event(skipped: Floats, companions: Floats) -> Floats:
    """The geometric mean of the evidence of the most skipped event, and that of all the others."""
    first, total = skipped.max(axis=1), skipped.sum(axis=1)
    others = total - first + COMPANION_WEIGHT * np.minimum(companions.sum(axis=1), total)
    return floats(np.sqrt(first * others.clip(0)))


class Holders:
    """The sequences that hold each seed, set against the rest. Arrays have a row for each seed."""

    def __init__(self, marks: Marks, seeds: Indices) -> None:
        self._marks, self._seeds = marks, seeds
        self._inside = marks.holds.T[seeds]
        self._sizes = self._inside.sum(axis=1, keepdims=True)
        # Short answers skip events anyway, and long ones add some.
        lengths, outside = np.log(floats(marks.steps.lengths))[:, None], 1 - self._inside
        theirs, others = self._inside @ lengths / self._sizes, outside @ lengths
        ratio = np.exp(theirs - others / (len(lengths) - self._sizes))
        self._brevity, self._verbosity = np.minimum(ratio, 1), np.maximum(ratio, 1)

    def differences(self, events: Indices) -> tuple[Floats, Floats]:
        """The evidence that the holders skip each event, and that they add it."""
        marks, contrast = self._marks, self._contrast(events)
        chance = CHANCE_EVIDENCE * min(1, NOISY_UP_TO / len(marks.holds))
        is_other = marks.home[self._seeds, None] != marks.home[events]
        skipped = (self._lack(contrast, EVENT_LIFT) - chance).clip(0)
        skipped *= is_other * contrast.outside * self._nearness(events) * marks.detail[events]
        same_steps = marks.in_events[np.ix_(self._seeds, marks.event[events])]
        is_added = contrast.inside > EVENT_LIFT * contrast.outside * self._verbosity
        is_added &= same_steps < MAX_SHARE_OF_SAME_STEPS * contrast.inside * self._sizes
        added = (contrast.evidence / self._verbosity - chance).clip(0)
        return floats(skipped), floats(added * is_added * is_other)

    def props(self) -> Floats:
        """Grows with the evidence of a prop that they lack, and with one that is theirs alone."""
        props = np.flatnonzero(self._marks.is_prop)
        contrast = self._contrast(props)
        lacked = self._lack(contrast, PROP_LIFT) * self._nearness(props)
        both, users = contrast.inside * self._sizes, self._marks.holds[:, props].sum(axis=0)
        jaccard = both / (self._sizes + users - both)
        # Who writes "film" wherever the others write "movie" lacks nothing.
        are_twins = cosines(self._marks.in_events[props]) >= SAME_PLACES
        lacked *= floats(jaccard >= THEIRS_FROM) @ are_twins == 0
        most_lacked, most_theirs = (x.max(axis=1, initial=0) for x in (lacked, jaccard))
        return floats((1 + most_lacked) * (WITHOUT_OWN_PROP + most_theirs))

    def _contrast(self, columns: Indices) -> Contrast:
        return Contrast.of(self._inside, 1 - self._inside, self._marks.holds[:, columns])

    def _lack(self, contrast: Contrast, lift: float) -> Floats:
        is_lacked = lift * contrast.inside < contrast.outside * self._brevity
        return floats(contrast.evidence * self._brevity * is_lacked)

    def _nearness(self, columns: Indices) -> Floats:
        distances = self._marks.place[self._seeds, None] - self._marks.place[columns]
        return floats(np.exp(-((distances / NEAR) ** 2) / 2))
