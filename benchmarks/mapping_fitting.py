"""Fitting the mapper's shared parameters on scenarios that have labelled stories."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from alignment.script.structure import Script
from loomcore.language.arrays import Floats, Indices, floats
from loomcore.language.networks import Adam, Ranker, score_gradients
from textmapping.mapping.events import KindClassifier, Stage, Stages, in_context, rank_types
from textmapping.mapping.knowledge import (
    ClauseFeatures,
    Knowledge,
    ScriptKnowledge,
    StoryKnowledge,
    event_inventory,
)
from textmapping.mapping.labels import LabelledStories
from textmapping.mapping.parameters import Parameters
from textmapping.mapping.participants import RoleKnowledge
from textmapping.mapping.ranker import FeatureRanker, Features, Names, stacked
from textmapping.mapping.resemblance import KINDS
from textmapping.mapping.story_encoder import Labelled, StoryEncoder
from textmapping.mapping.triggers import SLOTS
from textmapping.stories.mentions import Mention

TRAINING_SIZES = (2, 5, 5, 20, 20, 100, 100, 100)
"""How many labelled stories each trial learns from."""
DECAY_FOR_EVENTS = 0.02
DECAY_FOR_PARTICIPANTS = 0.002
SCALE_OF_SUMMARY = 0.35
INVERSE_REGULARISATION = 0.1

HIDDEN_UNITS = 24
EPOCHS = 8
ROWS_IN_BATCH = 48
LEARNING_RATE = 0.005


class Rankings(NamedTuple):
    """Mentions to learn from: their features by mention and choice, and their right choices."""

    names: Names
    features: Floats
    right: Indices


def rankings_of(stories: Sequence[tuple[Features, Mapping[int, int]]]) -> Rankings:
    """Gathers the labelled mentions, from each story's features and its right choices by row."""
    names = np.array(list(stories[0][0]))
    tables = [stacked(features, names)[list(right)] for features, right in stories]
    choices = [choice for _, right in stories for choice in right.values()]
    return Rankings(names, np.concatenate(tables), np.array(choices, np.intp))


def fit_ranker(groups: Sequence[Rankings], decay: float) -> FeatureRanker:
    """Fits a ranker by Adam on standardised features. The result takes them unscaled."""
    sample = np.vstack([one.features[::5].reshape(-1, len(one.names)) for one in groups])
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 0.01
    random = np.random.default_rng(0)
    ranker = _untrained(len(mean), random)
    batches = [batch for _ in range(EPOCHS) for batch in _batches(groups, random)]
    optimiser = Adam(ranker, beta2=0.99)
    for step, (group, rows) in enumerate(batches, start=1):
        _, features, right = groups[group]
        given = (features[rows] - mean) / spread
        gradients = ranker.gradients(given, score_gradients(ranker.scores(given), right[rows]))
        penalised = (x + decay * weights for x, weights in zip(gradients, ranker, strict=True))
        optimiser.step(penalised, LEARNING_RATE * (1 - step / len(batches)))
    hidden = ranker.hidden / spread[:, None]
    network = Ranker(hidden, ranker.bias - mean @ hidden, ranker.output, ranker.direct / spread)
    return FeatureRanker(groups[0].names, network)


def _untrained(size: int, random: np.random.Generator) -> Ranker:
    return Ranker(
        floats(random.normal(0, size**-0.5, (size, HIDDEN_UNITS))),
        np.zeros(HIDDEN_UNITS, np.float32),
        floats(random.normal(0, 0.05, HIDDEN_UNITS)),
        np.zeros(size, np.float32),
    )


def _batches(groups: Sequence[Rankings], random: np.random.Generator) -> list[tuple[int, Indices]]:
    batches = [
        (group, rows)
        for group, (_, _, right) in enumerate(groups)
        for rows in np.array_split(random.permutation(len(right)), len(right) // ROWS_IN_BATCH + 1)
    ]
    return [batches[index] for index in random.permutation(len(batches))]


@dataclass(frozen=True)
class Trial:
    """Labelled stories with their features, from knowledge that has not seen their labels."""

    knowledge: Knowledge
    stories: Sequence[tuple[Labelled, ClauseFeatures]]

    def rankings(self) -> Rankings:
        types = self.knowledge.types
        return rankings_of(
            [(features.of_types, _right(labels, types)) for (_, labels), features in self.stories]
        )

    def after(self, stage: Stage) -> "Trial":
        """The same stories, with the features that this stage's guesses add."""
        stories = []
        for (story, labels), features in self.stories:
            guess = stage.guess(features, story.cues)
            added = in_context(story, features, guess, self.knowledge.order)
            stories.append(((story, labels), added))
        return Trial(self.knowledge, stories)


def trial(knowledge: Knowledge, stories: Sequence[Labelled]) -> Trial:
    return Trial(knowledge, [(one, knowledge.features(one[0])) for one in stories])


class ScenarioTrials(NamedTuple):
    with_script: list[Trial]
    with_stories: list[Trial]
    participants: list[Rankings]


def run_trials(script: Script, stories: LabelledStories, encoder: StoryEncoder) -> ScenarioTrials:
    """Tries each story with the script alone, and once after learning from some other stories."""
    trials = ScenarioTrials(
        [trial(ScriptKnowledge(script, script.events, encoder), stories.clauses)], [], []
    )
    for training, tried in _splits(stories):
        given = ScriptKnowledge(script, event_inventory(script, training.clauses), encoder)
        trials.with_stories.append(trial(StoryKnowledge(given, training.clauses), tried.clauses))
        trials.participants.append(_role_rankings(RoleKnowledge(training.phrases, encoder), tried))
    return trials


def fit_parameters(scenarios: Sequence[ScenarioTrials]) -> Parameters:
    return Parameters(
        fit_stages([scenario.with_script for scenario in scenarios]),
        fit_stages([scenario.with_stories for scenario in scenarios]),
        fit_ranker(
            [one for scenario in scenarios for one in scenario.participants], DECAY_FOR_PARTICIPANTS
        ),
    )


def fit_stages(scenarios: Sequence[Sequence[Trial]]) -> Stages:
    """Fits both stages. The second learns from first guesses as poor as a new scenario gets."""
    guessed = []
    for trials in scenarios:
        first = _fit_stage([one for other in scenarios if other is not trials for one in other])
        guessed += [one.after(first) for one in trials]
    # The first guess carries what the cues say. Weighing them again would overfit.
    second = _fit_stage(guessed, with_cues=False)
    return Stages(_fit_stage([one for trials in scenarios for one in trials]), second)


def _splits(stories: LabelledStories) -> Iterator[tuple[LabelledStories, LabelledStories]]:
    numbers, folds = range(len(stories.clauses)), len(TRAINING_SIZES)
    for fold, size in enumerate(TRAINING_SIZES):
        others = [number for number in numbers if number % folds != fold]
        chosen = Random(fold).sample(others, min(size, len(others)))
        yield stories.only(chosen), stories.only(numbers[fold::folds])


def _role_rankings(knowledge: RoleKnowledge, tried: LabelledStories) -> Rankings:
    return rankings_of(
        [
            (knowledge.features(story), _right(labels, knowledge.choices))
            for story, labels in tried.phrases
        ]
    )


def _right(labels: Mapping[int, Mention], choices: Sequence[str | None]) -> dict[int, int]:
    """The right choice of each mention whose type is among the choices."""
    return {row: choices.index(one.type) for row, one in labels.items() if one.type in choices}


def _fit_stage(trials: Sequence[Trial], with_cues: bool = True) -> Stage:
    ranker = fit_ranker([one.rankings() for one in trials], DECAY_FOR_EVENTS)
    return Stage(ranker, _fit_classifier(trials, ranker, with_cues))


def _fit_classifier(
    trials: Sequence[Trial], ranker: FeatureRanker, with_cues: bool
) -> KindClassifier:
    stories = [story for one in trials for story in one.stories]
    names = np.array(list(stories[0][1].of_kinds))
    summaries, cues, kinds = [], [], []
    for (story, labels), features in stories:
        rows, (_, summary) = list(labels), rank_types(features, ranker, names)
        summaries.append(summary[rows])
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
    bias = model.intercept_ - mean @ of_summary
    return KindClassifier(names, floats(of_summary), floats(of_cues), floats(bias))
