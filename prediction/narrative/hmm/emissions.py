"""How likely each state is to tell a word or a slot."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from loomcore.language.arrays import Indices
from prediction.narrative.counts import row_of
from prediction.narrative.hmm.lattice import Causes
from prediction.narrative.predictors.interface import Scores

# Each prior counts as this many observations.
WEIGHT_OF_SCRIPT = 8.0
WEIGHT_OF_CORPUS = 800.0


@dataclass(frozen=True)
class Emissions:
    """A state's counts are smoothed with its script's, and those with the corpus's.

    An aside has the script's estimate. Its counts stand with the script's start.
    """

    counts: csr_array
    """Items by states."""
    scripts: Indices

    def lifts(self, item: int | None) -> Causes:
        """The item's probability under each cause, over that in the whole corpus.

        None is an unseen item, which a well-attested event is least likely to tell.
        """
        counts = np.zeros(len(self.scripts))
        if item is not None:
            states, seen = row_of(self.counts, item)
            counts[states] = seen / self.overall[item]
        in_script = (np.bincount(self.scripts, counts) + WEIGHT_OF_CORPUS) / self._script_totals
        in_state = (counts + WEIGHT_OF_SCRIPT * in_script[self.scripts]) / self._state_totals
        return Causes(in_state, in_script)

    def mixture(self, causes: Causes) -> Scores:
        """Each item's probability, given that of each cause."""
        of_states = causes.states / self._state_totals
        passed_on = WEIGHT_OF_SCRIPT * np.bincount(self.scripts, of_states)
        of_scripts = (causes.asides + passed_on) / self._script_totals
        seen = self.counts @ (of_states + of_scripts[self.scripts])
        return np.asarray(seen + WEIGHT_OF_CORPUS * of_scripts.sum() * self.overall)

    @cached_property
    def overall(self) -> Scores:
        return np.asarray(self.totals / self.totals.sum())

    @cached_property
    def totals(self) -> Scores:
        return np.asarray(self.counts.sum(axis=1))

    @cached_property
    def _state_totals(self) -> Scores:
        return np.asarray(self.counts.sum(axis=0) + WEIGHT_OF_SCRIPT)

    @cached_property
    def _script_totals(self) -> Scores:
        return np.asarray(np.bincount(self.scripts, self.counts.sum(axis=0)) + WEIGHT_OF_CORPUS)
