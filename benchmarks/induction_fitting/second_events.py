"""Fitting the network that finds a step's second event.

It learns from events that were formed by weights that never saw their scenario, as a user's will
be. Those of the public encoder are among them, so that one network serves every encoder.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from alignment.induction.default.compound_cues import CHOICES
from alignment.induction.default.compounds import find_compounds
from alignment.induction.default.method import main_events
from alignment.induction.default.networks import Networks
from alignment.induction.grouping import Problem, in_canonical_order
from benchmarks.corpora import Case
from benchmarks.induction_fitting.networks import choice_errors
from benchmarks.induction_fitting.scenarios import written_cases
from benchmarks.lessons import Lessons, fit_network, joined, kept_lessons
from loomcore.language.arrays import one_thread, shares
from loomcore.language.cues import Network
from loomcore.language.encoder import DEFAULT_ENCODER, Encoder, load_encoder

STEPS_IN_BATCH, HIDDEN_UNITS = 128, 16

Weights = tuple[Encoder, Networks]


def fit_second_events(real: Sequence[Case], unseen_by: Callable[[Case], Weights]) -> Network:
    """Learns from the real cases that have second events, and from the written activities."""
    real, public = [case for case in real if case.second_events], load_encoder(DEFAULT_ENCODER)
    with one_thread():
        lessons = [list(_lessons(case, public)) for case in real]
        lessons += [list(_lessons(case, *unseen_by(case))) for case in (*real, *written_cases())]
        return fit_network(joined(lessons), choice_errors, STEPS_IN_BATCH, HIDDEN_UNITS)


def _lessons(case: Case, encoder: Encoder, networks: Networks | None = None) -> Iterator[Lessons]:
    """A step of two events teaches nothing if none of its choices is right, and is left out."""
    problem = Problem(in_canonical_order(case.sequences), encoder)
    groups = main_events(problem, networks).groups
    labels = np.array([step.event for one in problem.sequences for step in one.steps])
    seconds = np.array([case.second_events.get(key, "") for key in problem.rows])
    names = np.array([commonest(labels[groups == group]) for group in range(groups.max() + 1)])
    for compounds in find_compounds(problem, groups):
        rows, choices = compounds.rows[:, None], compounds.choices()
        if choices.events.shape[1] == CHOICES:
            chosen, holds_two = names[choices.events], seconds[rows] != ""
            right = (chosen == labels[rows]) | (chosen == seconds[rows])
            right &= holds_two & (chosen != names[groups[rows]]) & choices.is_open
            answers = shares(np.c_[right, ~holds_two])
            weights = answers.sum(axis=1)
            yield kept_lessons(choices.cues, answers, weights, choices.is_open, weights > 0)


def commonest(labels: Iterable[str | None]) -> str | None:
    counts = Counter(labels)
    return max(counts, key=counts.__getitem__, default="")
