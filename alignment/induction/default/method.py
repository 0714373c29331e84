"""The stages of the default method. `docs/method.md` explains them."""

import numpy as np

from alignment.induction.default.clustering import cluster
from alignment.induction.default.compounds import second_events
from alignment.induction.default.guidance import Guidance
from alignment.induction.default.layout import SAMPLE_STEPS, Layout, Subset, draw_sample
from alignment.induction.default.likeness import Likeness
from alignment.induction.default.links import CrowdTies
from alignment.induction.default.matching import Matcher
from alignment.induction.default.meaning import in_context, step_meanings, without_wording
from alignment.induction.default.profile import Profile
from alignment.induction.default.settings import Settings
from alignment.induction.grouping import SHARE_SPENT_ENCODING, Grouping, Problem
from loomcore.language.arrays import Floats

DEFAULT_SETTINGS = Settings()


def group_steps(problem: Problem, settings: Settings = DEFAULT_SETTINGS) -> Grouping:
    """Groups the steps into events.

    Time and memory are quadratic in the sample, and linear in the steps beyond it.
    """
    layout = Layout(problem.lengths)
    sample = draw_sample(problem, layout)
    guidance, likeness = Guidance(problem, sample), Likeness(problem.vectors, sample)
    matcher = _adapted_matcher(problem, layout, sample, settings)
    signatures = matcher.signatures(sample)

    problem.report(0.75, "Forming events")
    penalties = guidance.forbidding(_repetitions(sample, settings))
    threshold = _merge_threshold(problem.granularity, settings)
    clusters = cluster(signatures, penalties, threshold, guidance.starting_clusters())
    clusters = likeness.split_branches(clusters, guidance.placed, problem.granularity)

    profile = Profile(clusters, signatures, sample, guidance, problem.granularity)
    cosines = _cosines(problem, matcher, signatures, profile.centres)
    groups, probabilities = profile.align(likeness.corrected(cosines, profile.members), layout)
    return Grouping(groups, probabilities, second_events(problem, layout, groups))


def _adapted_matcher(
    problem: Problem, layout: Layout, sample: Subset, settings: Settings
) -> Matcher:
    """Matches the steps once to learn which differences are only wording, and damps those."""
    crowd = CrowdTies(problem)

    def matcher_for(meanings: Floats) -> Matcher:
        problem.report(SHARE_SPENT_ENCODING, "Matching steps")
        features = crowd.pull(in_context(meanings, layout, settings), settings.links)
        return Matcher(features, layout, sample, settings)

    meanings = step_meanings(problem, layout, sample, settings.words)
    return matcher_for(without_wording(meanings, sample, matcher_for(meanings).matches(sample)))


def _repetitions(sample: Subset, settings: Settings) -> Floats:
    """Penalties for merging two steps of one sequence, as people seldom write an event twice."""
    sequence = sample.layout.sequence
    penalty = np.float32(settings.repetition * len(sample.layout.lengths))
    penalties: Floats = (sequence[:, None] == sequence) * penalty
    return penalties


def _merge_threshold(granularity: float, settings: Settings) -> float:
    """The cosine above which clusters merge.

    It rises slowly, as a high one shatters events. Finer events come from splitting branches.
    """
    odds = min(granularity, granularity**0.5) * settings.merge / (1 - settings.merge)
    return odds / (1 + odds)


def _cosines(problem: Problem, matcher: Matcher, sampled: Floats, centres: Floats) -> Floats:
    """The cosine of every step with every event's centre."""
    count = len(matcher.features)
    if len(sampled) == count:
        return sampled @ centres.T
    cosines = []
    for subset in matcher.layout.subsets(SAMPLE_STEPS):
        problem.report(0.75 + 0.15 * subset.rows[0] / count, "Aligning sequences")
        cosines.append(matcher.signatures(subset) @ centres.T)
    return np.concatenate(cosines)
