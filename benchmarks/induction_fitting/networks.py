"""Fitting the networks that merge clusters and place steps.

They learn from the states that the method itself passes through (Ross, Gordon and Bagnell 2011):
first as a plain rule leads it, then as their own first fit does.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from alignment.induction.default.groups import Groups
from alignment.induction.default.merging import Clusters
from alignment.induction.default.method import Round, Stages
from alignment.induction.default.networks import Cues, Network, Networks
from alignment.induction.default.placing import CHOICES, with_none
from alignment.induction.grouping import Problem, in_canonical_order
from alignment.script.scoring import UNRELATED, names_an_event
from benchmarks.corpora import Case
from loomcore.language.arrays import Floats, floats, shares
from loomcore.language.encoder import Encoder
from loomcore.language.networks import Adam, Ranker

HIDDEN_UNITS = 32
BATCHES, RATE, DECAY = 1500, 0.01, 0.6
MERGES_IN_BATCH, STEPS_IN_BATCH = 512, 128
STAKE_POWER = 0.75
"""A merge weighs this power of the steps at stake. With 1, a few large ones would be all."""
STEPS_OF_A_ROUND = 300
LIMIT_SHARE = 0.001


class Lessons(NamedTuple):
    """Decisions with their right answers. Every array has a row for each."""

    cues: Cues
    answers: Floats
    weights: Floats
    is_open: NDArray[np.bool_]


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
        return _lessons(clusters.cues, answers, stakes**STAKE_POWER, pairs > 0, pairs > 0)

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
        return _lessons(choices.cues, answers, weights, choices.is_open, self._is_judged & drawn)


def fit_networks(trials: Sequence[Trial]) -> Networks:
    networks = Networks(_rule(slope=8, zero_at=0.45), _rule(slope=10, zero_at=0.2))
    for _ in range(2):
        merges, places = zip(*(trial.lessons(networks) for trial in trials), strict=True)
        networks = Networks(
            _fit(_joined(merges), _merging_errors, MERGES_IN_BATCH),
            _fit(_joined(places), _placing_errors, STEPS_IN_BATCH),
        )
    return networks


def _rule(slope: float, zero_at: float) -> Network:
    """A network that goes by the cosine of the signatures alone."""
    ranker = Ranker(floats([[0]]), floats([1]), floats([-slope * zero_at]), floats([slope]))
    return Network(np.array(["signature"]), floats([[-1], [1]]), ranker)


def _merging_errors(scores: Floats, answers: Floats, _: NDArray[np.bool_]) -> Floats:
    return floats(expit(scores) - answers)


def _placing_errors(scores: Floats, answers: Floats, is_open: NDArray[np.bool_]) -> Floats:
    return floats((with_none(np.where(is_open, scores, -np.inf)) - answers)[:, :-1])


def _fit(lessons: Lessons, errors_of: Callable[..., Floats], batch: int) -> Network:
    """Minimises the cross-entropy on standardised cues, and then folds that scaling in."""
    generator, names = np.random.default_rng(0), sorted(lessons.cues)
    low, high = np.transpose(
        [np.quantile(lessons.cues[n], [LIMIT_SHARE, 1 - LIMIT_SHARE]) for n in names]
    )
    ranker = Ranker(
        floats(generator.normal(0, len(names) ** -0.5, (len(names), HIDDEN_UNITS))),
        np.zeros(HIDDEN_UNITS, np.float32),
        floats(generator.normal(0, 0.1, HIDDEN_UNITS)),
        np.zeros(len(names), np.float32),
    )
    network = Network(np.array(names), floats([low, high + 1e-3]), ranker)
    inputs = network.inputs(lessons.cues)
    mean, spread = (
        of(inputs.reshape(-1, len(names)), axis=0, dtype=float) for of in (np.mean, np.std)
    )
    inputs = floats((inputs - mean) / spread)
    optimiser, chances = Adam(ranker, DECAY), lessons.weights / lessons.weights.sum(dtype=float)
    for step, rows in enumerate(generator.choice(len(inputs), (BATCHES, batch), p=chances)):
        drawn = inputs[rows]
        scores = ranker.scores(drawn.reshape(-1, len(names))).reshape(drawn.shape[:-1])
        errors = errors_of(scores, lessons.answers[rows], lessons.is_open[rows]) / batch
        optimiser.step(ranker.gradients(drawn, errors), RATE * (1 - step / BATCHES))
    return network._replace(ranker=_for_unscaled(ranker, mean, spread))


def _for_unscaled(ranker: Ranker, mean: NDArray, spread: NDArray) -> Ranker:
    """One more hidden unit, which is always 1, takes the constant that the linear part leaves."""
    hidden, direct = ranker.hidden / spread[:, None], ranker.direct / spread
    return Ranker(
        floats(np.c_[hidden, np.zeros(len(mean))]),
        floats(np.r_[ranker.bias - mean @ hidden, 1]),
        floats(np.r_[ranker.output, -mean @ direct]),
        floats(direct),
    )


def _lessons(
    cues: Cues, answers: Floats, weights: Floats, is_open: NDArray, kept: NDArray
) -> Lessons:
    table = dict(zip(cues, np.broadcast_arrays(*cues.values()), strict=True))
    rows = {name: floats(cue[kept]) for name, cue in table.items()}
    return Lessons(rows, answers[kept], weights[kept], is_open[kept])


def _joined(by_trial: Iterable[Sequence[Lessons]]) -> Lessons:
    cues, *others = zip(*(one for lessons in by_trial for one in lessons), strict=True)
    table = {name: np.concatenate([some[name] for some in cues]) for name in cues[0]}
    return Lessons(table, *map(np.concatenate, others))
