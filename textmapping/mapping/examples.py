"""Clauses whose event is known: a script's steps, and the confirmed mentions of stories."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from alignment.script.structure import Event
from loomcore.language.arrays import Floats, Indices
from textmapping.mapping.story_encoder import CONTENT, EncodedStory, Labelled, StoryEncoder, Views
from textmapping.stories.mentions import Mention, MentionKind
from textmapping.stories.story import StoryRecord

KINDS = tuple(MentionKind)
MAX_STEPS_OF_EVENT = 60
MAX_WORDS_OF_CLAUSE = 6
MAX_LABELLED_CLAUSES = 6_000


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
    encoded = dict(
        zip(distinct, encoder.encode_steps(StoryRecord("", one) for one in distinct), strict=True)
    )
    return _examples(
        [(encoded[text], 0, label) for text, (_, label) in zip(told, texts, strict=True)]
    )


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
