"""The changes worth asking about, their cues, and how likely each is to pay.

`weights.json` was fitted on the same scenarios as the step encoder (`loomcore.language.steps`).
`python -m benchmarks.review_queue_fit` writes it again.
"""

import json
from collections.abc import Mapping
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy.special import expit

from alignment.questions.membership import Mask, Membership
from loomcore.language.arrays import Floats, Indices, floats

RIVALS = 3
"""How many other events each group is set against."""
WEIGHT_OF_CHANCE = 0.5
NEARNESS_POWER = 4
"""Nearness is raised to this power, as a decision says much only about very close steps."""
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
BIAS = "bias"

Weights = Mapping[str, Mapping[str, float]]
"""The forecast's weights, by the kind of change in lower case and then by cue or `BIAS`."""


class Change(IntEnum):
    SPLIT = 0
    """A part of an event against the rest of it. "No" changes the script."""
    MOVE = 1
    """A part of an event against another event. "Yes" changes the script."""
    MERGE = 2
    """A whole event, or unassigned steps, against another event. "Yes" changes the script."""


class Candidates:
    """Each group of steps, set against its own event and against a few likely other ones.

    Arrays have an entry for each candidate. Its target is its event, less its group.
    """

    def __init__(self, membership: Membership) -> None:
        self._membership, self._groups = membership, membership.groups
        homes = membership.home[self._groups.rows[self._groups.starts]]
        self._at_home: Mask = homes[:, None] == np.arange(len(membership.events))
        sizes, barred = floats(self._groups.sizes[:, None]), floats(membership.barred)
        self._rest = membership.sizes - self._at_home * sizes
        self._is_open = (self._rest > 0) & (self._groups.totals(barred) == 0)
        self._likeness = self._cosines(membership.space.vectors)
        self.group, self.event = self._pairs()
        self.home: Indices = homes[self.group]
        self._sizes = self._groups.sizes[self.group]
        self._staying = (self._rest * self._at_home).sum(axis=1)[self.group]
        self.kind: Indices = np.select(
            [self.event == self.home, self._staying > 0], [Change.SPLIT, Change.MOVE], Change.MERGE
        )

    @cached_property
    def stakes(self) -> Floats:
        """What the change would add to B-cubed F1, if it is right for every step of the group."""
        moving, staying, target = self._sizes, self._staying, self._rest[self.group, self.event]
        precision = moving * staying / (moving + staying)
        recall = moving * target / (moving + target) * (self.kind != Change.SPLIT)
        return np.asarray((precision + recall) / len(self._membership.home), np.float32)

    @cached_property
    def cues(self) -> dict[str, Floats]:
        """The evidence for and against each change, by the names that the weights use."""
        membership, pair = self._membership, (self.group, self.event)
        home, is_move = (self.group, self.home), self.kind == Change.MOVE
        verbs = self._cosines(membership.space.verbs)
        near_placed = self._nearness((membership.members > 0) & membership.placed[:, None])
        return {
            "likeness": self._likeness[pair],
            "likeness_at_home": self._likeness[home] * is_move,
            "likeness_of_rival": self._likeness_of_rival(),
            "verbs": verbs[pair],
            "verbs_at_home": verbs[home] * is_move,
            "context": self._cosines(membership.space.contexts)[pair],
            "chance": _log_odds(self._groups.means(membership.chances, *pair)),
            "chance_at_home": _log_odds(self._groups.means(membership.chances, *home)) * is_move,
            "near_placed": self._groups.means(near_placed, *pair),
            "near_placed_at_home": self._groups.means(near_placed, *home) * is_move,
            "near_barred": self._groups.means(self._nearness(membership.barred), *pair),
            "target_size": np.log(self._rest[pair] / (membership.space.sequence.max() + 1)),
            "shared_sequences": self._shared_sequences(),
        }

    def _pairs(self) -> tuple[Indices, Indices]:
        membership, sizes = self._membership, self._groups.sizes[:, None]
        merit = self._likeness + WEIGHT_OF_CHANCE * self._groups.totals(membership.chances) / sizes
        rivals = _highest(np.where(self._is_open & ~self._at_home, merit, -np.inf), RIVALS)
        # The larger part of an event stays, unless the other holds what was decided about it.
        may_split = (sizes <= self._rest) | membership.members[membership.placed].any(axis=0)
        groups, events = np.nonzero(self._is_open & np.where(self._at_home, may_split, rivals))
        return groups, events

    def _cosines(self, vectors: Floats) -> Floats:
        """The cosine of each group's centre with each event's, taken without the group."""
        groups, events = self._groups.totals(vectors), self._membership.members.T @ vectors
        products, own = groups @ events.T, np.einsum("ij,ij->i", groups, groups)[:, None]
        others = (events**2).sum(axis=1) + self._at_home * (own - 2 * products)
        cosines = (products - self._at_home * own) / np.sqrt(own.clip(0.01) * others.clip(0.01))
        return np.asarray(cosines * (self._rest > 0))

    def _likeness_of_rival(self) -> Floats:
        """Each group's likeness to its best event other than the candidate's."""
        likeness = np.pad(self._likeness * self._is_open, ((0, 0), (0, 2)))
        second, best = np.sort(likeness, axis=1)[:, -2:][self.group].T
        is_best = likeness[self.group, self.event] >= best
        return np.asarray(np.where(is_best, second, best))

    def _nearness(self, marked: Mask) -> Floats:
        """How near each step lies to the closest step that is marked for each event."""
        vectors = self._membership.space.vectors
        nearness = np.zeros(marked.shape, np.float32)
        for event in np.flatnonzero(marked.any(axis=0)):
            nearness[:, event] = (vectors[marked[:, event]] @ vectors.T).max(axis=0)
        return np.asarray(nearness.clip(0) ** NEARNESS_POWER)

    def _shared_sequences(self) -> Floats:
        """How often group and target share a sequence, against chance. Events seldom repeat."""
        members, sequence = self._membership.members, self._membership.space.sequence
        held = np.add.reduceat(members, np.flatnonzero(np.diff(sequence, prepend=-1)))
        beside = (held[sequence] > members).astype(np.float32)
        found = self._groups.means(beside, self.group, self.event) * self._sizes
        expected = (held > 0).mean(axis=0)[self.event] * self._sizes
        return np.asarray(np.log((found + 1) / (expected + 1)), np.float32)


@cache
def shipped_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return weights


def forecast(candidates: Candidates, weights: Weights) -> Floats:
    """The share of its stake that each candidate should win, by a logistic model for its kind."""

    def weight_of(name: str) -> Floats:
        by_kind = [weights[kind.name.lower()].get(name, 0) for kind in Change]
        return np.array(by_kind, np.float32)[candidates.kind]

    evidence = sum(weight_of(name) * cue for name, cue in candidates.cues.items())
    return np.asarray(expit(weight_of(BIAS) + evidence), np.float32)


def _highest(merit: Floats, count: int) -> Mask:
    chosen = np.zeros(merit.shape, bool)
    np.put_along_axis(chosen, np.argsort(-merit, axis=1)[:, :count], True, axis=1)
    return chosen


def _log_odds(chances: Floats) -> Floats:
    return np.asarray(np.log((chances.clip(0) + 0.01) / (1.01 - chances.clip(max=1))))
