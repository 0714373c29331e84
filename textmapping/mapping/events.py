"""A story's event mentions."""

from itertools import starmap, zip_longest
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from loomcore.language.arrays import Floats, floats, softmax
from loomcore.language.networks import Ranker
from textmapping.mapping.candidates import Candidates, best_types
from textmapping.mapping.context import context_features
from textmapping.mapping.examples import KINDS
from textmapping.mapping.knowledge import ClauseFeatures, Knowledge
from textmapping.mapping.order import EventOrder
from textmapping.mapping.ranker import stacked
from textmapping.mapping.triggers import event_span
from textmapping.mapping.views import ViewedStory
from textmapping.stories.mentions import EventMention, MentionKind

# F1 is highest when every type is kept whose probability is over half of that F1.
MIN_PROBABILITY = 0.37


def event_mentions(
    story: ViewedStory, knowledge: Knowledge, stages: "Stages"
) -> tuple[EventMention, ...]:
    if not story.clauses:
        return ()
    evidence = knowledge.evidence(story)
    first = stages.first.guess(evidence, story.cues)
    guess = stages.second.guess(in_context(story, evidence, first, knowledge.order), story.cues)
    spans = starmap(event_span, zip_longest(story.clauses, story.clauses[1:]))
    return tuple(map(_mention, spans, best_types(guess.types, knowledge.types), guess.kinds))


def _mention(span: tuple[int, int], candidates: Candidates, kinds: Floats) -> EventMention:
    others = dict(zip(KINDS, kinds.tolist(), strict=True))
    relevance, best = others.pop(MentionKind.SCRIPT), candidates[0]
    if (probability := relevance * best.score) >= MIN_PROBABILITY:
        return EventMention(*span, best.type, MentionKind.SCRIPT, round(probability, 3), candidates)
    kind = max(others, key=others.__getitem__)
    return EventMention(*span, None, kind, round(1 - relevance, 3), candidates)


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
