"""Fitting the networks that merge clusters and place steps.

They learn from the states that the method itself passes through (Ross, Gordon and Bagnell 2011):
first as a plain rule leads it, then as their own first fit does.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from alignment.induction.default.groups import Groups
from alignment.induction.default.merging import Clusters
from alignment.induction.default.method import Round, Stages
from alignment.induction.default.networks import Networks
from alignment.induction.default.placing import CHOICES, with_none
from alignment.induction.grouping import Problem, in_canonical_order
from alignment.script.scoring import UNRELATED, names_an_event
from benchmarks.corpora import Case
from benchmarks.lessons import Lessons, fit_network, joined, kept_lessons, yes_or_no_errors
from loomcore.language.arrays import Floats, floats, shares
from loomcore.language.cues import Network
from loomcore.language.encoder import Encoder
from loomcore.language.networks import Ranker

MERGES_IN_BATCH, STEPS_IN_BATCH = 512, 128
STAKE_POWER = 0.75
"""A merge weighs this power of the steps at stake. With 1, a few large ones would be all."""
STEPS_OF_A_ROUND = 300


class Trial:
    """A labelled scenario, ready to be run with any networks."""

    def __init__(self, case: Case, encoder: Encoder) -> None:
        self.name = case.name
        problem = Problem(in_canonical_order(case.sequences), encoder)
        self._stages = Stages(problem)
        steps = [step for sequence in problem.sequences for step in sequence.steps]
        labels = np.array([step.event for step in steps])[self._stages.evidence.sample.rows]
        self._gold = floats(labels[:, None] == sorted(filter(names_an_event, set(labels))))
        self._is_judged = self._gold.any(axis=1) | (np.char.lower(labels) == UNRELATED)

    def lessons(self, networks: Networks) -> tuple[list[Lessons], list[Lessons]]:
        merging = list(self._stages.merging(networks.merging))
        placing = self._stages.placing(merging[-1].of_step, networks.placing)
        return (
            [self._merges(clusters) for clusters in merging],
            [self._places(one) for one in placing if one.choices.events.shape[1] == CHOICES],
        )

    def _merges(self, clusters: Clusters) -> Lessons:
        """The answer is the share of the pairs of their steps that are one event."""
        groups, (small, large) = Groups(clusters.of_step), clusters.candidates
        gold, judged = groups.totals(self._gold), groups.totals(floats(self._is_judged))
        pairs = judged[small] * judged[large]
        answers = (gold[small] * gold[large]).sum(axis=1) / pairs.clip(1)
        stakes = pairs / (judged[small] + judged[large]).clip(1)
        return kept_lessons(clusters.cues, answers, stakes**STAKE_POWER, pairs > 0, pairs > 0)

    def _places(self, placing: Round) -> Lessons:
        """An event is right if the step's label is the commonest among the event's other steps."""
        members, choices, gold = placing.events.members, placing.choices, self._gold[:, None]
        at_home = np.take_along_axis(members, choices.events, axis=1)[:, :, None]
        others = (members.T @ self._gold)[choices.events] - at_home * gold
        alike = (others * gold).sum(axis=2)
        right = alike * (alike == others.max(axis=2)) * choices.is_open
        answers = shares(np.c_[right, ~right.any(axis=1)])
        drawn = np.random.default_rng(len(members.T)).permutation(len(gold)) < STEPS_OF_A_ROUND
        weights = np.ones(len(gold), np.float32)
        return kept_lessons(
            choices.cues, answers, weights, choices.is_open, self._is_judged & drawn
        )


def fit_networks(trials: Sequence[Trial]) -> Networks:
    networks = Networks(_rule(slope=8, zero_at=0.45), _rule(slope=10, zero_at=0.2))
    for _ in range(2):
        merges, places = zip(*(trial.lessons(networks) for trial in trials), strict=True)
        networks = Networks(
            fit_network(joined(merges), yes_or_no_errors, MERGES_IN_BATCH),
            fit_network(joined(places), choice_errors, STEPS_IN_BATCH),
        )
    return networks


def _rule(slope: float, zero_at: float) -> Network:
    """A network that goes by the cosine of the signatures alone."""
    ranker = Ranker(floats([[0]]), floats([1]), floats([-slope * zero_at]), floats([slope]))
    return Network(np.array(["signature"]), floats([[-1], [1]]), ranker)


def choice_errors(scores: Floats, answers: Floats, is_open: NDArray[np.bool_]) -> Floats:
    return floats((with_none(np.where(is_open, scores, -np.inf)) - answers)[:, :-1])
