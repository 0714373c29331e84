"""Fitting the shared stages on scenarios that have labelled stories."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from alignment.script.structure import Script
from loomcore.language.arrays import floats
from loomcore.language.networks import Ranker
from textmapping.mapping.cues import SLOTS
from textmapping.mapping.events import KindClassifier, Stage, Stages, in_context, summary
from textmapping.mapping.examples import KINDS
from textmapping.mapping.knowledge import (
    ClauseFeatures,
    Knowledge,
    ScriptKnowledge,
    StoryKnowledge,
    event_inventory,
)
from textmapping.mapping.labels import LabelledStories
from textmapping.mapping.parameters import Parameters
from textmapping.mapping.ranker import Rankings, fit_ranker
from textmapping.mapping.roles import RoleKnowledge
from textmapping.mapping.views import Labelled, ViewedStory, Viewer
from textmapping.stories.mentions import Mention

LESSON_SIZES = (2, 5, 5, 20, 20, 100, 100, 100)
"""How many labelled stories each practice run learns from."""
DECAY_FOR_EVENTS = 0.02
DECAY_FOR_PARTICIPANTS = 0.002
SCALE_OF_SUMMARY = 0.35
INVERSE_REGULARISATION = 0.1


@dataclass(frozen=True)
class Trial:
    """Stories with their evidence, from knowledge that has not seen their labels."""

    knowledge: Knowledge
    stories: Sequence[Labelled]
    evidence: Sequence[ClauseFeatures]

    def rankings(self) -> Rankings:
        types = self.knowledge.types
        rows = [
            (evidence.of_types[row], types.index(mention.type))
            for _, evidence, row, mention in self.labelled_rows()
            if mention.type in types
        ]
        return floats([features for features, _ in rows]), np.array([right for _, right in rows])

    def labelled_rows(self) -> Iterator[tuple[ViewedStory, ClauseFeatures, int, Mention]]:
        for (story, labels), evidence in zip(self.stories, self.evidence, strict=True):
            yield from ((story, evidence, row, mention) for row, mention in labels.items())

    def after(self, stage: Stage) -> "Trial":
        evidence = [
            in_context(story, one, stage.guess(one, story.cues), self.knowledge.order)
            for (story, _), one in zip(self.stories, self.evidence, strict=True)
        ]
        return Trial(self.knowledge, self.stories, evidence)


def trial(knowledge: Knowledge, stories: Sequence[Labelled]) -> Trial:
    return Trial(knowledge, stories, [knowledge.evidence(story) for story, _ in stories])


class ScenarioTrials(NamedTuple):
    """One scenario's trials."""

    with_script: list[Trial]
    with_stories: list[Trial]
    participants: list[Rankings]


def run_trials(script: Script, stories: LabelledStories, viewer: Viewer) -> ScenarioTrials:
    """Each story is tried with the script alone, and once after a lesson from some others."""
    practice = ScenarioTrials(
        [trial(ScriptKnowledge(script, script.events, viewer), stories.clauses)], [], []
    )
    for lesson, tried in _splits(stories):
        given = ScriptKnowledge(script, event_inventory(script, lesson.clauses), viewer)
        practice.with_stories.append(trial(StoryKnowledge(given, lesson.clauses), tried.clauses))
        practice.participants.append(_role_rankings(RoleKnowledge(lesson.phrases, viewer), tried))
    return practice


def fit_parameters(scenarios: Sequence[ScenarioTrials]) -> Parameters:
    return Parameters(
        fit_stages([scenario.with_script for scenario in scenarios]),
        fit_stages([scenario.with_stories for scenario in scenarios]),
        fit_ranker(
            [one for scenario in scenarios for one in scenario.participants], DECAY_FOR_PARTICIPANTS
        ),
    )


def fit_stages(scenarios: Sequence[Sequence[Trial]]) -> Stages:
    """The second stage learns from first guesses as poor as those for an unseen scenario."""
    guessed = []
    for trials in scenarios:
        first = _fit_stage([one for other in scenarios if other is not trials for one in other])
        guessed += [one.after(first) for one in trials]
    # The first guess carries what the cues say. Weighing them again would overfit.
    second = _fit_stage(guessed, with_cues=False)
    return Stages(_fit_stage([one for trials in scenarios for one in trials]), second)


def _splits(stories: LabelledStories) -> Iterator[tuple[LabelledStories, LabelledStories]]:
    numbers, folds = range(len(stories.clauses)), len(LESSON_SIZES)
    for fold, size in enumerate(LESSON_SIZES):
        others = [number for number in numbers if number % folds != fold]
        chosen = random.Random(fold).sample(others, min(size, len(others)))
        yield stories.only(chosen), stories.only(numbers[fold::folds])


def _role_rankings(knowledge: RoleKnowledge, tried: LabelledStories) -> Rankings:
    rows = [
        (features, knowledge.choices.index(labels[row].type))
        for story, labels in tried.phrases
        for row, features in enumerate(knowledge.evidence(story))
        if row in labels and labels[row].type in knowledge.choices
    ]
    return floats([features for features, _ in rows]), np.array([right for _, right in rows])


def _fit_stage(trials: Sequence[Trial], with_cues: bool = True) -> Stage:
    ranker = fit_ranker([one.rankings() for one in trials], DECAY_FOR_EVENTS)
    return Stage(ranker, _fit_classifier(trials, ranker, with_cues))


def _fit_classifier(trials: Sequence[Trial], ranker: Ranker, with_cues: bool) -> KindClassifier:
    summaries, cues, kinds = [], [], []
    for one in trials:
        for (story, labels), evidence in zip(one.stories, one.evidence, strict=True):
            rows = list(labels)
            summaries.append(summary(evidence, ranker.probabilities(evidence.of_types))[rows])
            cues.append(story.cues[rows] if with_cues else sparse.csr_array((len(rows), SLOTS)))
            kinds += [KINDS.index(mention.kind) for mention in labels.values()]
    dense = np.vstack(summaries)
    mean, scale = dense.mean(axis=0), SCALE_OF_SUMMARY / (dense.std(axis=0) + 0.01)
    features = sparse.hstack([(dense - mean) * scale, sparse.vstack(cues)], format="csr")
    model = LogisticRegression(C=INVERSE_REGULARISATION, max_iter=500, tol=1e-3).fit(
        features, kinds
    )
    of_summary, of_cues = np.vsplit(model.coef_.T, [len(mean)])
    of_summary = of_summary * scale[:, None]
    return KindClassifier(*map(floats, (of_summary, of_cues, model.intercept_ - mean @ of_summary)))
