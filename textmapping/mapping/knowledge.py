"""What a script, and any labelled stories, tell about a scenario's events."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alignment.script.structure import Event, Script
from loomcore.language.arrays import Floats, floats
from textmapping.mapping.context import place_features
from textmapping.mapping.labels import has_own_names, types_used
from textmapping.mapping.order import PlacedEvents, event_order, paths_between, placed_events
from textmapping.mapping.ranker import Features, prefixed, with_shortfall
from textmapping.mapping.resemblance import (
    KINDS,
    KernelClassifier,
    Resemblance,
    WordVotes,
    joined,
    spoken,
    step_examples,
    story_examples,
)
from textmapping.mapping.story_encoder import EncodedStory, Labelled, StoryEncoder
from textmapping.stories.mentions import MentionKind

STEP_WEIGHTS = {"verb": 0.7, "clause": 1.0, "gist": 1.0}
STORY_WEIGHTS = STEP_WEIGHTS | {"subject": 0.3, "before": 0.4, "after": 0.4, "place": 0.4}
TITLED_VIEWS = ("verb", "clause", "sentence")


class ClauseFeatures(NamedTuple):
    of_types: Features
    """The features that rank a clause's types, by clause and type."""
    of_kinds: Features
    """The features that tell whether a clause belongs to the script, by clause."""


def by_kind(name: str, table: Floats) -> Features:
    """A feature for each column of a table of clauses by kinds."""
    return {f"{name} {kind}": column for kind, column in zip(KINDS, table.T, strict=True)}


class ScriptKnowledge:
    """Gives a story's clauses their features from a script alone."""

    def __init__(self, script: Script, events: Sequence[Event], encoder: StoryEncoder) -> None:
        self.types = [event.id for event in events]
        self.steps = step_examples(events, encoder)
        self.placed = placed_events(script, self.types)
        self.paths = paths_between(script, self.types)
        self.order = event_order(self.placed, self.paths)
        self._resemblance = Resemblance(self.steps, STEP_WEIGHTS)
        self._votes = WordVotes(self.steps, len(events))
        names = encoder.word_encoder.encode([spoken(event.label) for event in events])
        self._names = names - names.mean(axis=0) / 2
        self._title = encoder.word_encoder.encode([script.scenario])[0]
        self._title_as_gist = encoder.encode([script.scenario])[0]

    def features(self, story: EncodedStory) -> ClauseFeatures:
        of_types = {
            **self._resemblance.features(story),
            **self._votes.votes(story),
            **with_shortfall("verb like label", story.views["verb"] @ self._names.T),
            **with_shortfall("clause like label", story.views["clause"] @ self._names.T),
            **place_features(story.places, self.order),
            "usual place": self.order.places,
            "spread of place": self.order.spreads,
        }
        of_kinds: Features = {
            "gist like title": story.views["gist"] @ self._title_as_gist,
            **{f"{name} like title": story.views[name] @ self._title for name in TITLED_VIEWS},
        }
        return ClauseFeatures(of_types, of_kinds)


class StoryKnowledge:
    """Gives a story's clauses the script's features, and more from labelled stories."""

    def __init__(self, script: ScriptKnowledge, labelled: Sequence[Labelled]) -> None:
        self.types, self._script = script.types, script
        size = len(self.types)
        told = [self._placed_events(story) for story in labelled]
        self.order = event_order([*script.placed[-1:], *told], script.paths)
        examples = story_examples(labelled, self.types)
        typed = examples.where(examples.labels < size)
        self._resemblance = Resemblance(script.steps + typed, STORY_WEIGHTS)
        vectors = joined(examples.views, STORY_WEIGHTS)
        self._classifier = KernelClassifier(vectors, examples.labels, size + len(KINDS))
        self._votes = WordVotes(script.steps + examples, size + len(KINDS))
        self._counts = floats(np.bincount(typed.labels, minlength=size))

    def features(self, story: EncodedStory) -> ClauseFeatures:
        given, size = self._script.features(story), len(self.types)
        scores = self._classifier.scores(joined(story.views, STORY_WEIGHTS))
        votes, amount = self._votes.votes(story), np.log1p(self._counts.sum())
        of_types: Features = {
            **self._resemblance.features(story),
            **with_shortfall("kernel with kinds", scores[:, :size]),
            **{name: table[:, :size] for name, table in votes.items()},
            **place_features(story.places, self.order),
            "log mentions": np.log1p(self._counts),
            "log relative mentions": np.log((self._counts + 0.5) / (self._counts.mean() + 0.5)),
            "amount": amount,
        }
        of_kinds: Features = {}
        for name, scale in (("kernel", 1), ("kernel by amount", amount)):
            of_kinds |= by_kind(name, floats(scores[:, size:] * scale))
            of_kinds[f"{name} any type"] = scores[:, :size].sum(axis=1) * scale
        for name, table in votes.items():
            of_kinds |= by_kind(name, table[:, size:])
            del of_kinds[f"{name} {MentionKind.SCRIPT}"]  # Those examples vote for their type.
        return ClauseFeatures(
            given.of_types | prefixed("stories", of_types),
            given.of_kinds | prefixed("stories", of_kinds),
        )

    def _placed_events(self, labelled: Labelled) -> PlacedEvents:
        story, labels = labelled
        typed = [(row, one.type) for row, one in sorted(labels.items()) if one.type in self.types]
        places = story.places
        return [(self.types.index(str(name)), float(places[row])) for row, name in typed]


Knowledge = ScriptKnowledge | StoryKnowledge


def event_inventory(script: Script, labelled: Sequence[Labelled]) -> list[Event]:
    """The events to map to: the script's, and the other types that the stories use.

    Where the stories follow an inventory of their own, the script's unused events are left out.
    """
    used = set(types_used(labelled))
    known = {event.id for event in script.events}
    is_replaced = has_own_names(labelled, known)
    kept = [event for event in script.events if event.id in used or not is_replaced]
    return kept + [Event(name, name, ()) for name in sorted(used - known)]
