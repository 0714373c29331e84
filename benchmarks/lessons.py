"""Fitting a network of named cues to decisions whose right answers are known."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from loomcore.language.arrays import Floats, floats
from loomcore.language.cues import Cues, Network
from loomcore.language.networks import Adam, Ranker

BATCHES, RATE, DECAY = 1500, 0.01, 0.6
LIMIT_SHARE = 0.001


class Lessons(NamedTuple):
    """Decisions with their right answers. Every array has a row for each."""

    cues: Cues
    answers: Floats
    weights: Floats
    is_open: NDArray[np.bool_]


def yes_or_no_errors(scores: Floats, answers: Floats, _: NDArray[np.bool_]) -> Floats:
    return floats(expit(scores) - answers)


def fit_network(
    lessons: Lessons, errors_of: Callable[..., Floats], batch: int, hidden_units: int = 32
) -> Network:
    """Minimises the cross-entropy on standardised cues, and then folds that scaling in."""
    generator, names = np.random.default_rng(0), sorted(lessons.cues)
    low, high = np.transpose(
        [np.quantile(lessons.cues[n], [LIMIT_SHARE, 1 - LIMIT_SHARE]) for n in names]
    )
    ranker = Ranker(
        floats(generator.normal(0, len(names) ** -0.5, (len(names), hidden_units))),
        np.zeros(hidden_units, np.float32),
        floats(generator.normal(0, 0.1, hidden_units)),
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


def kept_lessons(
    cues: Cues, answers: Floats, weights: Floats, is_open: NDArray, kept: NDArray
) -> Lessons:
    table = dict(zip(cues, np.broadcast_arrays(*cues.values()), strict=True))
    rows = {name: floats(cue[kept]) for name, cue in table.items()}
    return Lessons(rows, answers[kept], weights[kept], is_open[kept])


def joined(by_trial: Iterable[Sequence[Lessons]]) -> Lessons:
    cues, *others = zip(*(one for lessons in by_trial for one in lessons), strict=True)
    table = {name: np.concatenate([some[name] for some in cues]) for name in cues[0]}
    return Lessons(table, *map(np.concatenate, others))
