"""The stages of the default method. `docs/method.md` explains them."""

from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alignment.induction.default.clustering import cluster
from alignment.induction.default.compounds import second_events
from alignment.induction.default.evidence import Evidence
from alignment.induction.default.groups import Groups
from alignment.induction.default.guidance import Guidance
from alignment.induction.default.layout import Subset
from alignment.induction.default.merging import Clusters, merge_rounds
from alignment.induction.default.networks import (
    Networks,
    networks_for,
)
from alignment.induction.default.placing import Choices, Events, Placement
from alignment.induction.grouping import SHARE_SPENT_ENCODING, UNASSIGNED, Grouping, Problem
from loomcore.language.arrays import Floats, Indices, floats, unit
from loomcore.language.cues import Network
from loomcore.runtime.threads import on_all_cores

FRAGMENT_COSINE, VECTOR_WEIGHT = 0.72, 0.58
"""Steps this close in signature and weighted vector are one event without asking the network.

By signature alone, alternatives that fill one place would be: "take change", "enter the PIN".
"""
MERGE_ODDS = 0.5
"""Two clusters merge above these odds that a step of one and a step of the other are one event.

They are below 1, as a cluster that isn't pure falls short of even odds with its own twin.
"""
LEAVING_ODDS = 1.75
"""A step is left out above these odds of no event against its best, as it then loses its order."""
TWIN_SHARE = 0.2
"""So much of the doubt about a step lies with a twin of its event, which doesn't make it wrong."""
PLACING_ROUNDS = 3
MIN_SUPPORT = 0.025
"""An event needs this share of the sequences that hold the commonest event, and at least two."""
FEW_SEQUENCES = 4
"""Among this few sequences, what one person wrote is an event too."""
MAX_EVENTS = 200
STEPS_AT_ONCE = 1000


def group_steps(
    problem: Problem, networks: Networks | None = None, second_network: Network | None = None
) -> Grouping:
    """Groups the steps into events, and finds those that hold a second one."""
    grouping = main_events(problem, networks)
    return replace(grouping, also=second_events(problem, grouping.groups, second_network))


def main_events(problem: Problem, networks: Networks | None = None) -> Grouping:
    """Gives each step one event, or none.

    Time and memory are quadratic in the sample, and linear in the steps beyond it.
    """
    merging, placing = networks or networks_for(problem.encoder)
    stages = Stages(problem)
    problem.report(SHARE_SPENT_ENCODING, "Forming events")
    (clusters,) = deque(stages.merging(merging), maxlen=1)
    probabilities = stages.probabilities(clusters.of_step, placing)
    if problem.granularity < 1:
        probabilities = stages.coarsened(probabilities, clusters, merging)
    groups = _likeliest(probabilities)
    placed = groups != UNASSIGNED
    probabilities[placed] *= 1 - TWIN_SHARE
    probabilities[placed, groups[placed]] += TWIN_SHARE
    return Grouping(groups, probabilities)


class Stages:
    """One problem's way to its events. Fitting watches the rounds too."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.evidence = Evidence(problem)
        self._sample = self.evidence.sampled
        self._guidance = Guidance(problem, self.evidence.sample)
        self._fineness = max(problem.granularity, 1)

    def merging(self, network: Network) -> Iterator[Clusters]:
        """Cuts the sample into fragments that hold one event each, and merges those."""
        barred, start = self._guidance.barred(), self._guidance.starting_clusters()
        views = self._sample.views
        joined = unit(np.hstack([views["signature"], VECTOR_WEIGHT * views["vector"]]))
        # Merging never splits a fragment, so a finer script needs finer ones.
        fragments = cluster(joined, barred, FRAGMENT_COSINE ** (self._fineness**-0.5), start)
        clusters = Clusters.of(self._sample, fragments, barred)
        return merge_rounds(clusters, network, log(MERGE_ODDS * self._fineness))

    def placing(self, clusters: Indices, network: Network) -> Iterator["Round"]:
        """Places every step of the sample afresh, several times, as the events change with it."""
        guess = members = _members(clusters, clusters.max() + 1)
        members[self._guidance.left_out] = 0
        for _ in range(PLACING_ROUNDS):
            if not (kept := self._supported(members)).any():
                return
            events = Events(self._sample, members[:, kept])
            choices = Placement(self._sample, events).choices(guess[:, kept])
            guess = choices.probabilities(network)
            guess[self._guidance.decided] = events.members[self._guidance.decided]
            members = _members(_likeliest(guess), guess.shape[1])
            yield Round(events, choices, guess)

    def probabilities(self, clusters: Indices, network: Network) -> Floats:
        """Every step's probability of each event that is left after the last round."""
        probabilities = np.zeros((len(self._problem.texts), 0), np.float32)
        for events, _, sampled in deque(self.placing(clusters, network), maxlen=1):
            probabilities = np.zeros((len(probabilities), len(events.sizes)), np.float32)
            probabilities[self.evidence.sample.rows] = sampled
            self.place_the_rest(probabilities, events, network)
            kept = self._supported(_members(_likeliest(sampled), len(events.sizes)))
            probabilities = probabilities[:, kept]
        return self._with_lone_events(probabilities)

    def coarsened(self, probabilities: Floats, clusters: Clusters, network: Network) -> Floats:
        """Merges on, and joins the events whose steps come together.

        This follows the placing, which would take the steps of a coarse event for strays.
        """
        threshold = log(MERGE_ODDS * self._problem.granularity)
        (coarse,) = deque(merge_rounds(clusters, network, threshold), maxlen=1)
        overlap = Groups(coarse.of_step).totals(probabilities[self.evidence.sample.rows])
        homes, joined = np.unique(overlap.argmax(axis=0), return_inverse=True)
        return probabilities @ _members(joined, len(homes))

    def place_the_rest(self, probabilities: Floats, events: Events, network: Network) -> None:
        """Fills in the rows of the steps beyond the sample."""

        def place(subset: Subset) -> Floats:
            placement = Placement(self.evidence.about(subset), events)
            guess = placement.choices().probabilities(network)
            return placement.choices(guess).probabilities(network)

        subsets = list(self.evidence.layout.subsets(STEPS_AT_ONCE, without=self.evidence.sample))
        with closing(on_all_cores(place, subsets)) as results:
            for subset, placed in zip(subsets, results, strict=True):
                probabilities[subset.rows] = placed
                done = subset.rows[-1] / len(probabilities)
                self._problem.report(0.75 + 0.15 * done, "Placing steps")

    def _supported(self, members: Floats) -> NDArray[np.bool_]:
        """Which events enough sequences hold, or a decision needs."""
        support = self._sample.layout.by_sequence.maxima(members).sum(axis=0)
        least = max(2, round(MIN_SUPPORT / self._fineness**0.5 * support.max()))
        kept = support >= least
        kept[np.argsort(-support, kind="stable")[MAX_EVENTS:]] = False
        return np.asarray(kept | members[self._guidance.placed].any(axis=0))

    def _with_lone_events(self, probabilities: Floats) -> Floats:
        if len(self._problem.sequences) > FEW_SEQUENCES:
            return probabilities
        alone = _likeliest(probabilities) == UNASSIGNED
        alone[self.evidence.sample.rows[self._guidance.left_out]] = False
        rows = np.flatnonzero(alone)[: MAX_EVENTS - probabilities.shape[1]]
        own = np.equal.outer(np.arange(len(alone)), rows) * _of_none(probabilities)[:, None]
        return floats(np.c_[probabilities, own])


class Round(NamedTuple):
    events: Events
    choices: Choices
    probabilities: Floats


def _members(groups: Indices, count: int) -> Floats:
    return floats(groups[:, None] == np.arange(count))


def _of_none(probabilities: Floats) -> Floats:
    return floats(1 - probabilities.sum(axis=1))


def _likeliest(probabilities: Floats) -> Indices:
    """Each step's likeliest event, or UNASSIGNED where having none is far likelier."""
    best = np.c_[probabilities, _of_none(probabilities) / LEAVING_ODDS].argmax(axis=1)
    return np.where(best < probabilities.shape[1], best, UNASSIGNED)
