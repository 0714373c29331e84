"""The clues that speak for each slot: the network, similar stories, counts and repetition."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from loomcore.language.arrays import Floats, Indices, floats
from loomcore.messages.progress import Progress
from prediction.chains.events import SUBJECT, Narrative, Slot, StoryEvent
from prediction.chains.gaps import Query
from prediction.predictors.bigram import Bigram
from prediction.predictors.default.clauses import Clauses, Gap
from prediction.predictors.default.memory import Neighbours, StoryMemory
from prediction.predictors.default.network import Network

STARTING_WEIGHTS = {
    "network": 0.6,
    "dependency": 1.0,
    "verb_frequency": 0.1,
    "slot_frequency": 0.0,
    "verb_by_topic": 0.0,
    "verb_by_place": 0.3,
    "slot_by_place": 0.0,
    "verb_in_stories": 0.0,
    "bigrams": 0.05,
    "verb_told": 0.2,
    "slot_told": 0.0,
    "verb_just_before": -0.5,
    "verb_just_after": -0.5,
    "verb_near": 0.0,
    "dependency_told": 0.0,
    "is_subject": 0.0,
    "is_main": 0.0,
    "is_open": 0.0,
    "context": 0.0,
    "likeness": 0.0,
}
START = floats(list(STARTING_WEIGHTS.values()))
RARE = 1e-4
"""This is added to a share before its logarithm is taken."""


@dataclass(frozen=True)
class Clues:
    memory: StoryMemory
    bigram: Bigram
    network: Network

    @classmethod
    def fit(
        cls,
        narratives: Sequence[Narrative],
        clauses: Clauses,
        meanings: dict[str, Floats],
        random: np.random.Generator,
        progress: Progress,
    ) -> Self:
        memory = StoryMemory.of(narratives, clauses)
        known = np.stack([meanings[verb] for verb in memory.verbs])
        is_main = memory.dependency > 0
        network = Network.fit(clauses, memory.verb, is_main, known, random, progress)
        return cls(memory, Bigram.fit(narratives), network)

    def __call__(self, query: Query, gap: Gap, neighbours: Neighbours) -> Floats:
        """Return a row of clues for each slot, with the columns of STARTING_WEIGHTS."""
        found = {
            "network": self.network.log_probabilities(gap)[self.verb_of_slot],
            "bigrams": self.bigram.summed(query),
            "is_main": gap.is_main,
            "is_open": gap.is_open,
            "context": np.log(len(gap.clauses.vectors)),
            **self._fixed_clues[gap.is_main],
            **self._of_neighbours(neighbours),
            **self._of_repetition(query),
        }
        clues = np.empty((len(START), len(self.verb_of_slot)), np.float32)
        for row, name in enumerate(STARTING_WEIGHTS):
            clues[row] = found[name]
        return clues.T

    def _of_neighbours(self, found: Neighbours) -> dict[str, Any]:
        verbs, by_place = self.memory.verb[found.rows], found.by_place
        told = np.unique(self.memory.clauses.story[found.rows] * len(self.memory.verbs) + verbs)
        slots = self._by_slot(self._main_slot[found.rows], by_place)
        return {
            "verb_by_topic": np.log(RARE + self._by_verb(verbs, found.by_topic)),
            "verb_by_place": np.log(RARE + self._by_verb(verbs, by_place)),
            "slot_by_place": np.log(RARE + slots),
            "verb_in_stories": np.log1p(self._by_verb(told % len(self.memory.verbs))),
            "likeness": 3 * found.traits[0, 0],
        }

    def _of_repetition(self, query: Query) -> dict[str, Any]:
        chain = query.chain_before + query.chain_after
        slots = np.array([self.bigram.numbers.get(slot, -1) for slot in chain], int)
        roles = self._role_of_slot
        same_role = np.bincount(roles[slots[slots >= 0]], minlength=roles.max() + 1)[roles]
        return {
            "verb_told": np.log1p(self._told(query.before + query.after)),
            "slot_told": np.log1p(self._by_slot(slots)),
            "verb_just_before": self._told(query.before[-1:]),
            "verb_just_after": self._told(query.after[:1]),
            "verb_near": self._told(query.before[-4:-1] + query.after[1:4]),
            "dependency_told": np.log((same_role + 0.3) / (len(chain) + 1)),
        }

    def _told(self, events: Iterable[StoryEvent]) -> Floats:
        numbers = (self.memory.verb_numbers.get(event.predicate, -1) for event in events)
        return self._by_verb(np.array([number for number in numbers if number >= 0], int))

    def _by_verb(self, verbs: Indices, weights: NDArray[Any] | None = None) -> Floats:
        """Sum the weights by verb, and give each slot the sum of its verb."""
        return floats(np.bincount(verbs, weights, len(self.memory.verbs)))[self.verb_of_slot]

    def _by_slot(self, slots: Indices, weights: NDArray[Any] | None = None) -> Floats:
        """Sum the weights by slot, leaving out those whose slot is -1."""
        return floats(np.bincount(slots + 1, weights, len(self.verb_of_slot) + 1)[1:])

    @cached_property
    def _fixed_clues(self) -> dict[bool, dict[str, Any]]:
        """The clues that depend only on whether the gap is the main character's."""
        everyone, main = self.bigram.frequencies, self._by_slot(self._main_slot)
        fixed = {}
        for is_main, own in ((True, main), (False, everyone - main)):
            usual = np.bincount(self._role_of_slot, own)[self._role_of_slot] + 1
            counts = own + usual / (own.sum() + 1)
            fixed[is_main] = {
                "dependency": np.log(counts / (self._by_verb(self.verb_of_slot, own) + 1)),
                "verb_frequency": np.log(self._by_verb(self.memory.verb)),
                "slot_frequency": np.log(own + 0.5),
                "is_subject": floats([x.dependency == SUBJECT for x in self.bigram.vocabulary]),
            }
        return fixed

    @cached_property
    def verb_of_slot(self) -> Indices:
        return np.array([self.memory.verb_numbers[slot.verb] for slot in self.bigram.vocabulary])

    @cached_property
    def _role_of_slot(self) -> Indices:
        return np.unique([x.dependency for x in self.bigram.vocabulary], return_inverse=True)[1]

    @cached_property
    def _main_slot(self) -> Indices:
        """The main character's slot in each clause of the memory, or -1 if they have none."""
        memory, numbers = self.memory, self.bigram.numbers
        pairs = zip(memory.verb.tolist(), memory.dependency.tolist(), strict=True)
        return np.array(
            [numbers.get(Slot(memory.verbs[v], memory.dependencies[d]), -1) for v, d in pairs]
        )
