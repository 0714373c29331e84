"""How much each clause resembles each event's examples. No feature names a word or a scenario."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve

from loomcore.language.arrays import Floats, Indices, floats, shares, unit
from textmapping.mapping.examples import Examples
from textmapping.mapping.views import CONTENT, ViewedStory

COMPARED_VIEWS = ("gist", "verb", "clause", "sentence", "subject", "objects")
SHARPNESS = 2.0
RIDGE = 0.5


class Resemblance:
    """`examples` has each type at least once, and starts with the types' names in their order."""

    def __init__(self, examples: Examples, weights: Mapping[str, float]) -> None:
        self._weights = weights
        self._counts = floats(np.bincount(examples.labels))
        size = len(self._counts)
        vectors = joined(examples.views, weights)
        self._classifier = KernelClassifier(vectors, examples.labels, size, SHARPNESS, RIDGE)
        by_type = np.argsort(examples.labels, kind="stable")
        self._starts = np.searchsorted(examples.labels[by_type], np.arange(size))
        self._views = {name: examples.views[name][by_type] for name in COMPARED_VIEWS}
        self._centres = {name: self._means(view) for name, view in self._views.items()}
        self._usual = {name: view.mean(axis=0) for name, view in self._views.items()}
        self._tightness = np.linalg.norm(self._means(vectors[by_type]), axis=1)
        self._verbs = defaultdict[str, Floats](lambda: np.zeros(size, np.float32))
        for lemma, label in zip(examples.lemmas, examples.labels, strict=True):
            self._verbs[lemma][label] += 1

    def features(self, story: ViewedStory) -> list[ArrayLike]:
        scores = self._classifier.scores(joined(story.views, self._weights))
        none = np.zeros_like(self._counts)
        uses = floats([self._verbs.get(clause.verb.lemma, none) for clause in story.clauses])
        return [
            *with_shortfall(scores),
            *with_shortfall(floats(scores / np.sqrt(self._counts))),
            np.log(scores.clip(min=0) + 0.03),
            *(feature for name in COMPARED_VIEWS for feature in self._in_view(name, story)),
            np.log1p(uses),
            uses / (uses.sum(axis=1, keepdims=True) + 1),
            uses / (self._counts + 1),
            np.log(self._counts),
            np.log(self._counts / self._counts.mean()),
            self._tightness,
        ]

    def _in_view(self, name: str, story: ViewedStory) -> list[Floats]:
        """Likeness to the nearest example, to the type's centre and to its name."""
        likeness = story.views[name] @ self._views[name].T
        nearest = np.maximum.reduceat(likeness, self._starts, axis=1)
        central = (story.views[name] - self._usual[name]) @ self._centres[name].T
        named = likeness[:, self._starts]
        return [*with_shortfall(nearest), *with_shortfall(central), with_shortfall(named)[1]]

    def _means(self, rows: Floats) -> Floats:
        return floats(np.add.reduceat(rows, self._starts) / self._counts[:, None])


def with_shortfall(scores: Floats) -> tuple[Floats, Floats]:
    """The scores, and how far each falls short of its clause's best."""
    return scores, scores - scores.max(axis=1, keepdims=True)


def joined(views: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    return unit(np.hstack([weight * views[name] for name, weight in weights.items()]))


class KernelClassifier:
    """Scores are near 1 for the label of like examples, and near 0 far from all examples."""

    def __init__(
        self, examples: Floats, labels: Indices, label_count: int, sharpness: float, ridge: float
    ) -> None:
        self._examples, self._sharpness = examples, sharpness
        likeness = self._likeness(examples)
        likeness[np.diag_indices_from(likeness)] += ridge
        targets = np.eye(label_count, dtype=np.float32)[labels]
        self._weights = solve(likeness, targets, assume_a="pos", overwrite_a=True)

    def scores(self, rows: Floats) -> Floats:
        return floats(self._likeness(rows) @ self._weights)

    def _likeness(self, rows: Floats) -> Floats:
        return floats(np.exp(self._sharpness * (rows @ self._examples.T - 1)))


VOTE_SHARPNESS = 10
EVENNESS = 0.7
"""At 1, a label with many examples would get no more votes than one with few."""
ABSTENTION = 0.002
NEAR_FADING = 0.8
FAR_FADING = 0.95


class WordVotes:
    def __init__(self, examples: Examples, label_count: int) -> None:
        self._words = unit(np.vstack(examples.words))
        labels = np.repeat(examples.labels, list(map(len, examples.words)))
        votes = np.eye(label_count, dtype=np.float32)[labels]
        self._votes = votes / (votes.sum(axis=0) + 3) ** EVENNESS

    def features(self, story: ViewedStory) -> list[Floats]:
        """The votes of each clause's verb, of the words after it, before it, and all around."""
        verbs = [clause.verb for clause in story.clauses]
        triggers = {verb.number for verb in verbs}
        voters = [one for one in story.parse.tokens if one.pos in CONTENT or one.number in triggers]
        numbers = [word.number for word in voters]
        votes = (
            np.exp(VOTE_SHARPNESS * (unit(story.words[numbers]) @ self._words.T - 1)) @ self._votes
        )
        votes /= votes.sum(axis=1, keepdims=True) + ABSTENTION
        ahead = numbers - np.array([[verb.number] for verb in verbs])
        together = np.equal.outer([v.sentence for v in verbs], [word.sentence for word in voters])
        near = together * NEAR_FADING ** abs(ahead)
        after, before = shares(near * (ahead >= 0)), shares(near * (ahead < 0))
        around = shares(FAR_FADING ** abs(ahead))
        windows = floats(ahead == 0), after, before, around
        return [*(window @ votes for window in windows), after @ np.log(votes + 0.02)]
