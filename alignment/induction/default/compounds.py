"""Finding the steps that hold two events, such as "pay and tip", and naming the second.

Only a step of several clauses can. A network sets it against the likest other events, and none.
`compounds.npz` holds that network, which `benchmarks.structure_fitting.second_events` fits.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from alignment.induction.default.clauses import cut
from alignment.induction.default.compound_cues import Compounds, Habits
from alignment.induction.default.layout import Layout, draw_sample
from alignment.induction.grouping import UNASSIGNED, Problem
from loomcore.language.arrays import Indices
from loomcore.language.cues import Network, read_network

NETWORK_FILE, NETWORK_NAME = Path(__file__).with_name("compounds.npz"), "second_event"
MIN_PROBABILITY = 0.4
STEPS_AT_ONCE = 4000


def second_events(problem: Problem, groups: Indices, network: Network | None = None) -> Indices:
    """Each step's second event, or UNASSIGNED. Time is linear in the steps."""
    seconds = np.full(len(groups), UNASSIGNED)
    for compounds in find_compounds(problem, groups):
        probabilities = compounds.choices().probabilities(network or _shipped_network())
        is_sure = probabilities.max(axis=1) >= MIN_PROBABILITY
        seconds[compounds.rows[is_sure]] = probabilities[is_sure].argmax(axis=1)
    return seconds


def find_compounds(problem: Problem, groups: Indices) -> Iterator[Compounds]:
    """The placed steps that have several clauses, some sequences at a time."""
    if groups.max() < 1:
        return
    layout = Layout(problem.lengths)
    habits = Habits(problem, draw_sample(problem, layout), groups)
    for subset in (habits.sample, *layout.subsets(STEPS_AT_ONCE, without=habits.sample)):
        placed = np.flatnonzero(groups[subset.rows] != UNASSIGNED)
        found = (cut(problem.texts[n], problem.languages[n]) for n in subset.rows[placed].tolist())
        cuts = zip(placed.tolist(), found, strict=True)
        if several := {number: clauses for number, clauses in cuts if clauses}:
            yield Compounds(habits, subset, several)


@cache
def _shipped_network() -> Network:
    return read_network(NETWORK_FILE, NETWORK_NAME)
