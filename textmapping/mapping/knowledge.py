"""What a script, and any labelled stories, tell about a scenario's events."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from alignment.script.structure import Event, Script
from loomcore.language.arrays import Floats, floats
from textmapping.mapping.context import place_features
from textmapping.mapping.examples import (
    KINDS,
    Examples,
    spoken,
    step_examples,
    story_examples,
)
from textmapping.mapping.labels import has_own_names
from textmapping.mapping.order import PlacedEvents, event_order, paths_between, placed_events
from textmapping.mapping.ranker import stacked
from textmapping.mapping.resemblance import (
    RIDGE,
    SHARPNESS,
    KernelClassifier,
    Resemblance,
    WordVotes,
    joined,
    with_shortfall,
)
from textmapping.mapping.views import Labelled, ViewedStory, Viewer

STEP_WEIGHTS = {"verb": 0.7, "clause": 1.0, "gist": 1.0}
STORY_WEIGHTS = STEP_WEIGHTS | {"subject": 0.3, "before": 0.4, "after": 0.4, "place": 0.4}
TITLED_VIEWS = ("verb", "clause", "sentence")


class ClauseFeatures(NamedTuple):
    of_types: Floats
    """Features by clause and type."""
    of_kinds: Floats
    """Features by clause."""


class ScriptKnowledge:
    def __init__(self, script: Script, events: Sequence[Event], viewer: Viewer) -> None:
        self.types = [event.id for event in events]
        self.steps = step_examples(events, viewer)
        self.tellings = placed_events(script, self.types)
        self.paths = paths_between(script, self.types)
        self.order = event_order(self.tellings, self.paths)
        self._resemblance = Resemblance(self.steps, STEP_WEIGHTS)
        self._votes = WordVotes(self.steps, len(events))
        names = viewer.word_encoder.encode([spoken(event.label) for event in events])
        self._names = names - names.mean(axis=0) / 2
        self._title = viewer.word_encoder.encode([script.scenario])[0]
        self._title_as_gist = viewer.encode([script.scenario])[0]

    def evidence(self, story: ViewedStory) -> ClauseFeatures:
        features = [
            *self._resemblance.features(story),
            *self._votes.features(story),
            *with_shortfall(story.views["verb"] @ self._names.T),
            *with_shortfall(story.views["clause"] @ self._names.T),
            *place_features(story.places, self.order),
            self.order.places,
            self.order.spreads,
        ]
        titled = [story.views["gist"] @ self._title_as_gist]
        titled += [story.views[name] @ self._title for name in TITLED_VIEWS]
        return ClauseFeatures(stacked(features), floats(titled).T)


class StoryKnowledge:
    """A script's knowledge, and that of labelled stories."""

    def __init__(self, script: ScriptKnowledge, labelled: Sequence[Labelled]) -> None:
        self.types, self._script = script.types, script
        size = len(self.types)
        told = [self._telling(story) for story in labelled]
        self.order = event_order([*script.tellings[-1:], *told], script.paths)
        examples = story_examples(labelled, self.types)
        typed = examples.where(examples.labels < size)
        self._resemblance = Resemblance(script.steps + typed, STORY_WEIGHTS)
        self._classifier = self._with_kinds(examples)
        self._votes = WordVotes(script.steps + examples, size + len(KINDS))
        self._counts = floats(np.bincount(typed.labels, minlength=size))

    def evidence(self, story: ViewedStory) -> ClauseFeatures:
        given = self._script.evidence(story)
        scores = self._classifier.scores(joined(story.views, STORY_WEIGHTS))
        of_types, of_kinds = np.hsplit(scores, [len(self.types)])
        votes = self._votes.features(story)
        amount = np.log1p(self._counts.sum())
        features: list[ArrayLike] = [
            *self._resemblance.features(story),
            *with_shortfall(of_types),
            *(one[:, : len(self.types)] for one in votes),
            *place_features(story.places, self.order),
            np.log1p(self._counts),
            np.log((self._counts + 0.5) / (self._counts.mean() + 0.5)),
            amount,
        ]
        of_kinds = np.hstack([of_kinds, of_types.sum(axis=1, keepdims=True)])
        votes_against = (one[:, len(self.types) + 1 :] for one in votes)
        return ClauseFeatures(
            np.concatenate([given.of_types, stacked(features)], axis=-1),
            np.hstack([given.of_kinds, of_kinds, of_kinds * amount, *votes_against]),
        )

    def _with_kinds(self, examples: Examples) -> KernelClassifier:
        vectors = joined(examples.views, STORY_WEIGHTS)
        return KernelClassifier(
            vectors, examples.labels, len(self.types) + len(KINDS), SHARPNESS, RIDGE
        )

    def _telling(self, labelled: Labelled) -> PlacedEvents:
        story, labels = labelled
        typed = [(row, one.type) for row, one in sorted(labels.items()) if one.type in self.types]
        places = story.places
        return [(self.types.index(str(name)), float(places[row])) for row, name in typed]


Knowledge = ScriptKnowledge | StoryKnowledge


def event_inventory(script: Script, labelled: Sequence[Labelled]) -> list[Event]:
    """The script's events and the stories' other types; only theirs if they name events anew."""
    used = {one.type for _, labels in labelled for one in labels.values() if one.type}
    known = {event.id for event in script.events}
    is_replaced = has_own_names(labelled, known)
    kept = [event for event in script.events if event.id in used or not is_replaced]
    return kept + [Event(name, name, ()) for name in sorted(used - known)]
