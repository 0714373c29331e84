"""Training the default model. The combiner learns from stories that the clues have not seen."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from loomcore.language.arrays import Floats, Indices
from loomcore.messages.progress import Progress, part_of
from prediction.chains.events import Narrative, StoryEvent
from prediction.chains.gaps import query_without
from prediction.predictors.default.clauses import Clauses, Gap, Projection, embed
from prediction.predictors.default.clues import START, Clues
from prediction.predictors.default.combiner import Combiner, Contest, draw_contest
from prediction.predictors.default.memory import find_neighbours
from prediction.predictors.default.network import OPEN_SHARE
from prediction.predictors.interface import Setup

FOLDS = 8
MOST_FOLDS_USED = 4
CONTESTS = 4_000
CHAINS_A_STORY = 2


def clause_text(event: StoryEvent) -> str:
    return event.text or str(event)


class DefaultTrainer:
    def __init__(self, narratives: Sequence[Narrative], setup: Setup) -> None:
        self.narratives = [narrative for narrative in narratives if narrative.chains()]
        self.random, self.progress = np.random.default_rng(setup.seed), setup.progress
        events = [event for narrative in self.narratives for event in narrative.events]
        texts, encoder = list(map(clause_text, events)), setup.need_encoder()
        self.projection, vectors = embed(
            texts, encoder, self.random, part_of(self.progress, 0, 0.4)
        )
        lengths = [len(narrative.events) for narrative in self.narratives]
        self.clauses = Clauses(vectors, np.r_[0, np.cumsum(lengths)])
        verbs = list(dict.fromkeys(event.predicate for event in events))
        meanings = encoder.encode([f"I {verb}" for verb in verbs])
        self.meanings = dict(zip(verbs, Projection.of(meanings)(meanings), strict=True))

    def combiner(self) -> Combiner:
        """Fit the combiner on held-out folds: one of a large corpus, or several of a small one."""
        order = self.random.permutation(len(self.narratives))
        folds = np.array_split(order, min(FOLDS, len(order))) if len(order) > 1 else []
        needed = int(np.ceil(CONTESTS * FOLDS / len(self.clauses.vectors) / 1.5))
        folds = folds[: min(needed, MOST_FOLDS_USED)]
        contests: list[Contest] = []
        for number, held in enumerate(folds):
            span = 0.4 + 0.4 * np.array([number, number + 1]) / len(folds)
            progress = part_of(self.progress, *span.tolist())
            clues = self._clues(np.setdiff1d(order, held), part_of(progress, 0, 0.5))
            found = self._contests(clues, held, part_of(progress, 0.5, 1))
            contests += islice(found, CONTESTS - len(contests))
        return Combiner.fit(contests, START, self.random)

    def clues(self) -> Clues:
        return self._clues(np.arange(len(self.narratives)), part_of(self.progress, 0.8, 1))

    def _clues(self, stories: Indices, progress: Progress) -> Clues:
        narratives = [self.narratives[story] for story in stories]
        return Clues.fit(
            narratives, self.clauses.only(stories), self.meanings, self.random, progress
        )

    def _contests(self, clues: Clues, held: Indices, progress: Progress) -> Iterator[Contest]:
        gaps = [
            (story, chain.entity, place, clues.bigram.numbers[slot])
            for story in held
            for chain in self.narratives[story].chains()[:CHAINS_A_STORY]
            for slot, place in zip(chain.slots, chain.places, strict=True)
            if slot in clues.bigram.numbers
        ]
        for number, choice in enumerate(self.random.permutation(len(gaps))):
            progress(number / min(len(gaps), CONTESTS), "Weighing the clues")
            story, entity, place, right = gaps[choice]
            goes_on = self.random.random() >= OPEN_SHARE
            query = query_without(self.narratives[story], place, entity, with_after=goes_on)
            vectors: Floats = self.clauses.vectors[slice(*self.clauses.bounds[story : story + 2])]
            after = vectors[place + 1 :][: len(query.after)]
            gap = Gap.between(vectors[:place], after, query.is_main)
            neighbours = find_neighbours(clues.memory.clauses, gap)
            yield draw_contest(clues(query, gap, neighbours), right, START, self.random)
