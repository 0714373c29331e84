"""Typing a story's clauses in two stages that all scenarios share: alone, then in context."""

from itertools import starmap, zip_longest
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from loomcore.language.arrays import Floats, floats, softmax
from textmapping.mapping.context import context_features
from textmapping.mapping.knowledge import ClauseFeatures, Knowledge, by_kind
from textmapping.mapping.order import EventOrder
from textmapping.mapping.ranker import Candidates, FeatureRanker, Names, best_types, stacked
from textmapping.mapping.resemblance import KINDS
from textmapping.mapping.story_encoder import EncodedStory
from textmapping.mapping.triggers import event_span
from textmapping.stories.mentions import EventMention, MentionKind

# F1 is highest when every type is kept whose probability is over half of that F1.
MIN_PROBABILITY = 0.37


class ClauseGuess(NamedTuple):
    types: Floats
    """Each clause's probability of each type, supposing that it belongs to the script."""
    kinds: Floats
    """Each clause's probability of each of `KINDS`."""

    @property
    def relevance(self) -> Floats:
        return self.kinds[:, KINDS.index(MentionKind.SCRIPT)]


class KindClassifier(NamedTuple):
    """Logistic regression on a clause's grammatical cues and on how well its likely types fit."""

    names: Names
    """The names of the clause's own features, which are part of its summary."""
    of_summary: Floats
    of_cues: Floats
    bias: Floats

    def probabilities(self, summary: Floats, cues: csr_array) -> Floats:
        return softmax(summary @ self.of_summary + cues @ self.of_cues + self.bias)


class Stage(NamedTuple):
    ranker: FeatureRanker
    classifier: KindClassifier

    def guess(self, features: ClauseFeatures, cues: csr_array) -> ClauseGuess:
        types, summary = rank_types(features, self.ranker, self.classifier.names)
        return ClauseGuess(types, self.classifier.probabilities(summary, cues))


class Stages(NamedTuple):
    first: Stage
    second: Stage


def event_mentions(
    story: EncodedStory, knowledge: Knowledge, stages: Stages
) -> tuple[EventMention, ...]:
    if not story.clauses:
        return ()
    features = knowledge.features(story)
    first = stages.first.guess(features, story.cues)
    guess = stages.second.guess(in_context(story, features, first, knowledge.order), story.cues)
    spans = starmap(event_span, zip_longest(story.clauses, story.clauses[1:]))
    return tuple(map(_mention, spans, best_types(guess.types, knowledge.types), guess.kinds))


def rank_types(
    features: ClauseFeatures, ranker: FeatureRanker, kind_names: Names
) -> tuple[Floats, Floats]:
    """Each clause's probability of each type, and the summary from which its kind is told.

    The summary holds the expected features of its type, its own, and how sure the ranking is.
    """
    table = stacked(features.of_types, ranker.names)
    types = ranker.network.probabilities(table)
    expected, own = np.einsum("ct,ctf->cf", types, table), stacked(features.of_kinds, kind_names)
    return types, floats(np.c_[expected, own, types.max(axis=1), (types**2).sum(axis=1)])


def in_context(
    story: EncodedStory, features: ClauseFeatures, guess: ClauseGuess, order: EventOrder
) -> ClauseFeatures:
    """Adds the features that a first guess at the other clauses gives."""
    padded = np.pad(guess.kinds, ((1, 1), (0, 0)))
    governors = {clause.verb.number: row for row, clause in enumerate(story.clauses)}
    above = [governors.get(c.verb.head, -1) if c.verb.dep == "conj" else -1 for c in story.clauses]
    return ClauseFeatures(
        features.of_types | context_features(story, guess.types, guess.relevance, order),
        features.of_kinds
        | by_kind("previous", padded[:-2])
        | by_kind("next", padded[2:])
        | by_kind("conjunct", padded[np.add(above, 1)]),
    )


def _mention(span: tuple[int, int], candidates: Candidates, kinds: Floats) -> EventMention:
    others = dict(zip(KINDS, kinds.tolist(), strict=True))
    relevance, best = others.pop(MentionKind.SCRIPT), candidates[0]
    if (probability := relevance * best.score) >= MIN_PROBABILITY:
        return EventMention(*span, best.type, MentionKind.SCRIPT, round(probability, 3), candidates)
    kind = max(others, key=others.__getitem__)
    return EventMention(*span, None, kind, round(1 - relevance, 3), candidates)
