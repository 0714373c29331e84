"""The part of event mapping that all scenarios share: a first guess, then one in context."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from loomcore.language.arrays import Floats, floats, softmax
from textmapping.mapping.context import context_features
from textmapping.mapping.examples import KINDS
from textmapping.mapping.knowledge import ClauseFeatures
from textmapping.mapping.order import EventOrder
from textmapping.mapping.ranker import Ranker, stacked
from textmapping.mapping.views import ViewedStory
from textmapping.stories.mentions import MentionKind


class ClauseGuess(NamedTuple):
    types: Floats
    """Each clause's probability of each type, supposing that it belongs to the script."""
    kinds: Floats

    @property
    def relevance(self) -> Floats:
        return self.kinds[:, KINDS.index(MentionKind.SCRIPT)]


class KindClassifier(NamedTuple):
    """Logistic regression on a clause's grammatical cues and on how well its likely types fit."""

    of_summary: Floats
    of_cues: Floats
    bias: Floats

    def probabilities(self, summary: Floats, cues: csr_array) -> Floats:
        return softmax(summary @ self.of_summary + cues @ self.of_cues + self.bias)


class Stage(NamedTuple):
    ranker: Ranker
    classifier: KindClassifier

    def guess(self, evidence: ClauseFeatures, cues: csr_array) -> ClauseGuess:
        types = self.ranker.probabilities(evidence.of_types)
        return ClauseGuess(types, self.classifier.probabilities(summary(evidence, types), cues))


class Stages(NamedTuple):
    first: Stage
    second: Stage


def summary(evidence: ClauseFeatures, types: Floats) -> Floats:
    expected = np.einsum("ct,ctf->cf", types, evidence.of_types)
    return floats(np.c_[expected, evidence.of_kinds, types.max(axis=1), (types**2).sum(axis=1)])


def in_context(
    story: ViewedStory, evidence: ClauseFeatures, guess: ClauseGuess, order: EventOrder
) -> ClauseFeatures:
    context = stacked(context_features(story, guess.types, guess.relevance, order))
    padded = np.pad(guess.kinds, ((1, 1), (0, 0)))
    governors = {clause.verb.number: row for row, clause in enumerate(story.clauses)}
    above = [governors.get(c.verb.head, -1) if c.verb.dep == "conj" else -1 for c in story.clauses]
    return ClauseFeatures(
        np.concatenate([evidence.of_types, context], axis=-1),
        np.hstack([evidence.of_kinds, padded[:-2], padded[2:], padded[np.add(above, 1)]]),
    )
