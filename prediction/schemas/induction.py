"""Growing narrative schemas from typed chains: Chambers and Jurafsky (2009).

A schema takes, one after another, the verb whose slots fit its chains best. Each slot joins the
chain that it fits best, or starts a new one if it fits none better than BETA.

The paper starts from a verb. In everyday stories the narrator does everything and most verbs are
light, so that joins all topics. Here a schema starts from a noun, which types its first chain, and
every verb needs a slot in that chain. A verb's other slots are those seen beside that noun, and
they fit a chain as far as they had the same nouns there.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import hypot

import numpy as np
from scipy.sparse import csr_array

from loomcore.messages.progress import Progress, no_progress
from prediction.chains.events import OBJECT, SUBJECT
from prediction.predictors.interface import Scores
from prediction.predictors.typed_chains import TypedChains
from prediction.schemas.schema import Schema, SchemaRole
from textmapping.stories.coreference import ABSTRACT, PRONOUN_GROUPS

BETA = 0.3
WEIGHT_OF_TYPE = 2.0
SEEDS_A_SCHEMA = 3
LEAST_CHAINS = 2
"""A noun must fill a slot in so many chains, or one story could make a schema."""
LEAST_SHARE = 0.2
"""A verb's other slot, or a role's other noun, needs this share of the most frequent's count."""
MOST_NOUNS = 3
MOST_ROLES = 5
LIGHT_VERBS = frozenset(("be", "have", "do", "get", "go", "need", "want"))
VAGUE_NOUNS = ABSTRACT | {"all", "some", "that", "these", "this", "those", "what", "which"}


def induce_schemas(
    model: TypedChains, count: int = 20, size: int = 6, progress: Progress = no_progress
) -> list[Schema]:
    """Grow at most `count` schemas of at most `size` verbs, the most coherent first."""
    seeds, found = _seeds(model)[: SEEDS_A_SCHEMA * count], list[Schema]()
    for number, noun in enumerate(seeds):
        progress(number / len(seeds), "Growing schemas")
        if schema := GrowingSchema(model, noun).grow(size):
            found.append(schema)
    kept: list[Schema] = []
    for schema in sorted(found, key=lambda one: -one.score):
        if not any(_repeats(schema, other) for other in kept):
            kept.append(schema)
    return kept[:count]


def _seeds(model: TypedChains) -> list[int]:
    """List the nouns to grow schemas from, those that fill the most slots first."""
    slots = (model.filled >= LEAST_CHAINS).sum(axis=1)
    nouns = np.argsort(-slots, kind="stable").tolist()
    unfit = VAGUE_NOUNS | PRONOUN_GROUPS.keys()
    return [x for x in nouns if slots[x] > 1 and model.nouns[x] not in unfit]


def _repeats(one: Schema, other: Schema) -> bool:
    """Tell whether one schema's first chain is mostly a chain that the other has already."""
    chains = [other.roles[0], *(role for role in other.roles if one.title in role.nouns)]
    return any(len({*one.roles[0].slots} & {*x.slots}) > len(one.verbs) / 2 for x in chains)


@dataclass
class GrowingChain:
    """A typed chain as it grows, with the model's numbers for its slots and nouns."""

    slots: list[int] = field(default_factory=list)
    nouns: Counter[int] = field(default_factory=Counter)

    def fit(self, nouns: Counter[int]) -> float:
        """Return the cosine between these nouns' counts and its own."""
        shared = sum(times * self.nouns[noun] for noun, times in nouns.items())
        return shared / (hypot(*nouns.values()) * hypot(*self.nouns.values()))


class GrowingSchema:
    """The schema of one noun, as it grows."""

    def __init__(self, model: TypedChains, noun: int) -> None:
        self.model, self.noun = model, noun
        filled = np.flatnonzero(model.filled[[noun]].toarray()[0] >= LEAST_CHAINS).tolist()
        self.slots = [x for x in filled if model.vocabulary[x].verb not in LIGHT_VERBS]
        self.beside = model.beside[model.beside[:, 0] == noun, 1:]
        self.others: list[GrowingChain] = []

    def grow(self, size: int) -> Schema | None:
        if len(self.slots) < 2:
            return None
        pmi, counts = self._among(self.model.weights[0]), self._among(self.model.shared, self.noun)
        similar = np.where(counts > 0, pmi + WEIGHT_OF_TYPE * np.log1p(counts), 0)
        np.fill_diagonal(similar, 0)
        verbs = [self.model.vocabulary[slot].verb for slot in self.slots]
        chosen, score = list[int](), 0.0
        while len(chosen) < size:
            fits = similar[chosen].mean(axis=0) if chosen else similar.sum(axis=0)
            used = {verbs[place] for place in chosen}
            if not (options := [x for x in np.flatnonzero(fits > 0) if verbs[x] not in used]):
                break
            best = max(options, key=lambda x: fits[x] + self._side_fit(self.slots[x]))
            score += fits[best] if chosen else 0
            chosen.append(int(best))
            self._take_other_slots(self.slots[best])
        return self._schema([self.slots[x] for x in chosen], score) if chosen[1:] else None

    def _among(self, matrix: csr_array, noun: int = 0) -> Scores:
        columns = np.array(self.slots, np.int64) + noun * len(self.model.vocabulary)
        rows, columns = np.meshgrid(self.slots, columns, indexing="ij")
        return np.asarray(matrix[rows.ravel(), columns.ravel()]).reshape(rows.shape)

    def _other_slots(self, main: int) -> dict[int, Counter[int]]:
        """Find the verb's usual other slots with their nouns, with one preposition at most."""
        found: dict[int, Counter[int]] = {}
        for _, noun, slot, times in self.beside[self.beside[:, 0] == main].tolist():
            if self.model.nouns[noun] not in VAGUE_NOUNS:
                found.setdefault(slot, Counter())[noun] = times
        least = max(LEAST_SHARE * self.model.filled[self.noun, main], LEAST_CHAINS)
        usual: dict[str, int] = {}
        for slot in sorted(found, key=lambda slot: -found[slot].total()):
            dependency = self.model.vocabulary[slot].dependency
            if found[slot].total() >= least:
                usual.setdefault(dependency if dependency in (SUBJECT, OBJECT) else "", slot)
        return {slot: found[slot] for slot in usual.values()}

    def _side_fit(self, main: int) -> float:
        slots = self._other_slots(main).values()
        return max([BETA, *(chain.fit(nouns) for nouns in slots for chain in self.others)])

    def _take_other_slots(self, main: int) -> None:
        for slot, nouns in self._other_slots(main).items():
            chain = max(self.others, key=lambda one: one.fit(nouns), default=None)
            if not chain or chain.fit(nouns) <= BETA:
                self.others.append(chain := GrowingChain())
            # A participant has one place in an event.
            if not self._verbs(chain.slots) & self._verbs([slot]):
                chain.slots.append(slot)
                chain.nouns += nouns

    def _verbs(self, slots: Sequence[int]) -> set[str]:
        return {self.model.vocabulary[slot].verb for slot in slots}

    def _schema(self, main: list[int], score: float) -> Schema:
        lateness, chains = self.model.lateness, self.model.filled
        main.sort(key=lambda slot: lateness[self.noun, slot] / chains[self.noun, slot])
        slots = [self.model.vocabulary[slot] for slot in main]
        verbs = [slot.verb for slot in slots]

        def role(chain: GrowingChain) -> SchemaRole:
            common = chain.nouns.most_common(MOST_NOUNS)
            nouns = (
                self.model.nouns[x] for x, times in common if times >= LEAST_SHARE * common[0][1]
            )
            places = (self.model.vocabulary[slot] for slot in chain.slots)
            return SchemaRole(
                tuple(nouns), tuple(sorted(places, key=lambda x: verbs.index(x.verb)))
            )

        others = sorted(self.others, key=lambda chain: -chain.nouns.total())[: MOST_ROLES - 1]
        first = SchemaRole((self.model.nouns[self.noun],), tuple(slots))
        return Schema(tuple(verbs), (first, *map(role, others)), float(score))
