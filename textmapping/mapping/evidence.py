"""How much each clause resembles each event's examples. No feature names a word or a scenario."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from loomcore.language.arrays import Floats, floats
from textmapping.mapping.examples import Examples
from textmapping.mapping.kernel import KernelClassifier, joined
from textmapping.mapping.views import ViewedStory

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
