"""Fitting the network that finds a step's second event, and scoring the event that it names.

It learns from events that were formed by weights that never saw their scenario, as a user's will
be. Those of the public encoder are among them, so that one network serves every encoder.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from alignment.induction.default.compound_cues import CHOICES
from alignment.induction.default.compounds import NETWORK_FILE, NETWORK_NAME, find_compounds
from alignment.induction.default.method import main_events
from alignment.induction.default.networks import Networks
from alignment.induction.grouping import Problem, in_canonical_order
from alignment.script.structure import Script
from benchmarks.corpora import Case
from benchmarks.induction_fitting.fits import Fit, Fits
from benchmarks.induction_fitting.networks import _placing_errors
from benchmarks.induction_fitting.scenarios import written_cases
from benchmarks.lessons import Lessons, fit_network, joined, kept_lessons
from loomcore.language.arrays import one_thread, shares
from loomcore.language.cues import Network, write_networks
from loomcore.language.encoder import DEFAULT_ENCODER, Encoder, load_encoder

STEPS_IN_BATCH, HIDDEN_UNITS = 128, 16


def fit_second_events(cases: Sequence[Case], fits: Fits) -> Network:
    """Learns from those of the cases that have second events, and from the written activities."""
    real, public = [case for case in cases if case.second_events], load_encoder(DEFAULT_ENCODER)
    with one_thread():
        lessons = [list(_lessons(case, public)) for case in real]
        for case in (*real, *written_cases()):
            fit = fits.without(case.name)
            lessons.append(list(_lessons(case, fit.encoder, fit.networks)))
        return fit_network(joined(lessons), _placing_errors, STEPS_IN_BATCH, HIDDEN_UNITS)


@cache
def second_event_network(fit: Fit, fits: Fits) -> Network:
    """The network that goes with a fit, as it learns from the same real scenarios."""
    return fit_second_events(fit.real, fits)


def write_second_event_network(fits: Fits) -> None:
    write_networks(NETWORK_FILE, {NETWORK_NAME: second_event_network(fits.shipped, fits)})


def pair_agreements(case: Case, script: Script) -> list[bool]:
    """For each step with two events, whether those stand for its two labels."""
    labels = {(one.id, step.position): step.event for one in case.sequences for step in one.steps}
    names = {event.id: _commonest(labels[key] for key in event.keys) for event in script.events}
    return [
        step.key in case.second_events
        and {names[event.id], names[step.also]} == {labels[step.key], case.second_events[step.key]}
        for event in script.events
        for step in event.descriptions
        if step.also
    ]


def _lessons(case: Case, encoder: Encoder, networks: Networks | None = None) -> Iterator[Lessons]:
    """A step of two events teaches nothing if none of its choices is right, and is left out."""
    problem = Problem(in_canonical_order(case.sequences), encoder)
    groups = main_events(problem, networks).groups
    labels = np.array([step.event for one in problem.sequences for step in one.steps])
    seconds = np.array([case.second_events.get(key, "") for key in problem.rows])
    names = np.array([_commonest(labels[groups == group]) for group in range(groups.max() + 1)])
    for compounds in find_compounds(problem, groups):
        rows, choices = compounds.rows[:, None], compounds.choices()
        if choices.events.shape[1] == CHOICES:
            chosen, holds_two = names[choices.events], seconds[rows] != ""
            right = (chosen == labels[rows]) | (chosen == seconds[rows])
            right &= holds_two & (chosen != names[groups[rows]]) & choices.is_open
            answers = shares(np.c_[right, ~holds_two])
            weights = answers.sum(axis=1)
            yield kept_lessons(choices.cues, answers, weights, choices.is_open, weights > 0)


def _commonest(labels: Iterable[str | None]) -> str | None:
    counts = Counter(labels)
    return max(counts, key=counts.__getitem__, default="")
