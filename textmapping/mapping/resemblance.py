"""Each event's example clauses, and how much a story's clauses resemble them.

The examples are a script's steps and stories' confirmed mentions. No feature names a word or a
scenario.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve

from alignment.script.structure import Event
from loomcore.language.arrays import Floats, Indices, floats, shares, unit
from textmapping.mapping.ranker import Features, prefixed, shortfall, with_shortfall
from textmapping.mapping.story_encoder import CONTENT, EncodedStory, Labelled, StoryEncoder, Views
from textmapping.stories.mentions import Mention, MentionKind
from textmapping.stories.story import StoryRecord

KINDS = tuple(MentionKind)
MAX_STEPS_OF_EVENT = 60
MAX_WORDS_OF_CLAUSE = 6
MAX_LABELLED_CLAUSES = 6_000

COMPARED_VIEWS = ("gist", "verb", "clause", "sentence", "subject", "objects")
SHARPNESS = 2.0
RIDGE = 0.5
VOTE_SHARPNESS = 10
EVENNESS = 0.7
"""At 1, a label with many examples would get no more votes than one with few."""
ABSTENTION = 0.002
NEAR_FADING = 0.8
FAR_FADING = 0.95


@dataclass(frozen=True)
class Examples:
    views: Views
    lemmas: Sequence[str]
    words: Sequence[Floats]
    """The vectors of each example's content words."""
    labels: Indices
    """Each example's type, by its index. After the types come the `KINDS` of untyped clauses."""

    def where(self, chosen: np.ndarray) -> "Examples":
        rows = np.flatnonzero(chosen).tolist()
        views = {name: view[rows] for name, view in self.views.items()}
        lemmas, words = [self.lemmas[row] for row in rows], [self.words[row] for row in rows]
        return Examples(views, lemmas, words, self.labels[rows])

    def __add__(self, other: "Examples") -> "Examples":
        views = {name: np.vstack([view, other.views[name]]) for name, view in self.views.items()}
        lemmas, words = [*self.lemmas, *other.lemmas], [*self.words, *other.words]
        return Examples(views, lemmas, words, np.r_[self.labels, other.labels])


def step_examples(events: Sequence[Event], encoder: StoryEncoder) -> Examples:
    """The events' labels, in the order of the events, and then their steps."""
    texts = [(spoken(event.label), index) for index, event in enumerate(events)]
    for index, event in enumerate(events):
        stride = len(event.descriptions) // MAX_STEPS_OF_EVENT + 1
        steps = sorted(step.text for step in event.descriptions)[::stride]
        texts += [(step, index) for step in steps]
    # With a subject in front, the tagger reads "order food" as a verb and its object.
    told = [f"I {text.lower().rstrip('. ') or 'do'}." for text, _ in texts]
    distinct = list(dict.fromkeys(told))
    stories = encoder.encode_steps(StoryRecord("", one) for one in distinct)
    encoded = dict(zip(distinct, stories, strict=True))
    rows = [(encoded[text], 0, label) for text, (_, label) in zip(told, texts, strict=True)]
    return _examples(rows)


def spoken(label: str) -> str:
    """Writes a label such as get_bus_stop as words."""
    return re.sub(r"[\W_]+", " ", label)


def story_examples(stories: Iterable[Labelled], types: Sequence[str]) -> Examples:
    """The stories' labelled clauses. Past the limit, those of the last stories are kept."""
    rows = [
        (story, row, label_of(mention, types))
        for story, labels in stories
        for row, mention in sorted(labels.items())
    ]
    return _examples(rows[-MAX_LABELLED_CLAUSES:])


def label_of(mention: Mention, types: Sequence[str]) -> int:
    if mention.type in types:
        return types.index(mention.type)
    return len(types) + KINDS.index(mention.kind)


def joined(views: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    """Joins the weighted views into one unit vector for each row."""
    return unit(np.hstack([weight * views[name] for name, weight in weights.items()]))


class KernelClassifier:
    """Kernel ridge regression on labels. A score is near 1 for the label of like examples.

    scikit-learn's KernelRidge does the same, but importing it takes 0.8 s, and the whole of
    `scriptloom map` takes 5 s for 19 stories.
    """

    def __init__(self, examples: Floats, labels: Indices, size: int, ridge: float = RIDGE) -> None:
        self._examples = examples
        likeness = self._likeness(examples)
        likeness[np.diag_indices_from(likeness)] += ridge
        targets = np.eye(size, dtype=np.float32)[labels]
        self._weights = solve(likeness, targets, assume_a="pos", overwrite_a=True)

    def scores(self, rows: Floats) -> Floats:
        return floats(self._likeness(rows) @ self._weights)

    def _likeness(self, rows: Floats) -> Floats:
        return floats(np.exp(SHARPNESS * (rows @ self._examples.T - 1)))


class Resemblance:
    """Compares clauses with each type's examples as wholes.

    `examples` must have each type at least once, and start with the types' labels in their order.
    """

    def __init__(self, examples: Examples, weights: Mapping[str, float]) -> None:
        self._weights = weights
        self._counts = floats(np.bincount(examples.labels))
        size = len(self._counts)
        vectors = joined(examples.views, weights)
        self._classifier = KernelClassifier(vectors, examples.labels, size)
        by_type = np.argsort(examples.labels, kind="stable")
        self._starts = np.searchsorted(examples.labels[by_type], np.arange(size))
        self._views = {name: examples.views[name][by_type] for name in COMPARED_VIEWS}
        self._centres = {name: self._means(view) for name, view in self._views.items()}
        self._usual = {name: view.mean(axis=0) for name, view in self._views.items()}
        self._tightness = np.linalg.norm(self._means(vectors[by_type]), axis=1)
        self._verbs = defaultdict[str, Floats](lambda: np.zeros(size, np.float32))
        for lemma, label in zip(examples.lemmas, examples.labels, strict=True):
            self._verbs[lemma][label] += 1

    def features(self, story: EncodedStory) -> Features:
        scores = self._classifier.scores(joined(story.views, self._weights))
        none = np.zeros_like(self._counts)
        uses = floats([self._verbs.get(clause.verb.lemma, none) for clause in story.clauses])
        features = {
            **with_shortfall("kernel", scores),
            **with_shortfall("kernel for size", floats(scores / np.sqrt(self._counts))),
            "log kernel": np.log(scores.clip(min=0) + 0.03),
        }
        for name in COMPARED_VIEWS:
            features |= prefixed(name, self._in_view(name, story))
        return features | {
            "log verb uses": np.log1p(uses),
            "share of verb": uses / (uses.sum(axis=1, keepdims=True) + 1),
            "share of type": uses / (self._counts + 1),
            "log size": np.log(self._counts),
            "log relative size": np.log(self._counts / self._counts.mean()),
            "tightness": self._tightness,
        }

    def _in_view(self, name: str, story: EncodedStory) -> Features:
        """Each clause's likeness to a type's nearest example, to its centre and to its label."""
        likeness = story.views[name] @ self._views[name].T
        central = (story.views[name] - self._usual[name]) @ self._centres[name].T
        return {
            **with_shortfall("nearest", np.maximum.reduceat(likeness, self._starts, axis=1)),
            **with_shortfall("centre", central),
            "label shortfall": shortfall(likeness[:, self._starts]),
        }

    def _means(self, rows: Floats) -> Floats:
        return floats(np.add.reduceat(rows, self._starts) / self._counts[:, None])


class WordVotes:
    """Lets each word of a story vote for the labels whose examples use words like it."""

    def __init__(self, examples: Examples, label_count: int) -> None:
        self._words = unit(np.vstack(examples.words))
        labels = np.repeat(examples.labels, list(map(len, examples.words)))
        votes = np.eye(label_count, dtype=np.float32)[labels]
        self._votes = votes / (votes.sum(axis=0) + 3) ** EVENNESS

    def votes(self, story: EncodedStory) -> dict[str, Floats]:
        """The votes of each clause's verb, of the words after it, before it, and all around."""
        verbs = [clause.verb for clause in story.clauses]
        triggers = {verb.number for verb in verbs}
        voters = [one for one in story.parse.tokens if one.pos in CONTENT or one.number in triggers]
        numbers = [word.number for word in voters]
        likeness = unit(story.words[numbers]) @ self._words.T
        votes = np.exp(VOTE_SHARPNESS * (likeness - 1)) @ self._votes
        votes /= votes.sum(axis=1, keepdims=True) + ABSTENTION
        ahead = numbers - np.array([[verb.number] for verb in verbs])
        together = np.equal.outer([v.sentence for v in verbs], [word.sentence for word in voters])
        near = together * NEAR_FADING ** abs(ahead)
        after, before = shares(near * (ahead >= 0)), shares(near * (ahead < 0))
        return {
            "verb votes": floats(ahead == 0) @ votes,
            "votes after": after @ votes,
            "votes before": before @ votes,
            "votes around": shares(FAR_FADING ** abs(ahead)) @ votes,
            "log votes after": after @ np.log(votes + 0.02),
        }


def _content_words(story: EncodedStory, row: int) -> list[int]:
    """The content words of the clause, or of the whole text where that is its only clause."""
    if len(story.clauses) > 1:
        return list(story.contents[row][:MAX_WORDS_OF_CLAUSE])
    others = (token.number for token in story.parse.tokens if token.pos in CONTENT)
    return sorted({story.clauses[row].verb.number, *others})


def _examples(rows: Sequence[tuple[EncodedStory, int, int]]) -> Examples:
    def view(name: str) -> Floats:
        return np.stack([story.views[name][row] for story, row, _ in rows])

    return Examples(
        {name: view(name) for name in rows[0][0].views},
        [story.clauses[row].verb.lemma for story, row, _ in rows],
        [story.words[_content_words(story, row)] for story, row, _ in rows],
        np.array([label for _, _, label in rows]),
    )
