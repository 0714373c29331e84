import numpy as np
import pytest

from benchmarks.mapping_fitting import Rankings, fit_ranker
from textmapping.mapping.parameters import read_parameters, shipped_parameters, write_parameters
from textmapping.mapping.ranker import stacked
from textmapping.mapping.scoring import score_chains, score_mapping
from textmapping.stories.mentions import EventMention, MappedStory, ParticipantMention, TypeScore
from textmapping.stories.story import StoryRecord

STORY = StoryRecord("a", "I took it out , ate the red cake and left")


def mapped(events=(), participants=(), story=STORY):
    return MappedStory(story, None, tuple(events), tuple(participants))


def guess(start, end, name, best):
    return EventMention(start, end, name, candidates=(TypeScore(best, 1),))


def chained(*numbers):
    return mapped([], (ParticipantMention(n, n + 1, chain=c) for n, c in enumerate(numbers)))


def test_typing_counts_first_candidates_and_f1_counts_types():
    events = [EventMention(2, 13, "take"), EventMention(16, 19, "eat")]
    gold = mapped(events, [ParticipantMention(24, 32, "cake"), ParticipantMention(28, 32, "cake")])
    found = mapped(
        [guess(2, 6, "take", "take"), guess(16, 19, None, "eat"), guess(37, 41, "go", "go")],
        [ParticipantMention(0, 1, "cook"), ParticipantMention(20, 32, "cake")],
    )
    scores = score_mapping([found], [gold])
    assert (scores.event_typing, scores.event_f1, scores.participant_f1) == (1, 0.5, 2 / 3)


def test_a_story_that_was_not_mapped_counts_as_missed():
    scores = score_mapping([], [mapped([EventMention(2, 6, "take")])])
    assert (scores.event_typing, scores.missing_stories) == (0, 1)


def test_chain_scores_match_a_worked_example():
    """One chain of four is found as two of two."""
    scores = score_chains([chained(0, 0, 1, 1, 2)], [chained(0, 0, 0, 0, None)])
    assert (scores.muc, scores.bcubed, scores.ceaf) == pytest.approx((0.8, 2 / 3, 4 / 9))


def test_the_ranker_learns_a_rule_that_is_not_linear():
    features = np.random.default_rng(0).normal(50, 10, (6_000, 4, 2)).astype(np.float32)
    right = abs(features[..., 0] - 50).argmax(axis=1)
    names = np.array(["signal", "noise"])
    ranker = fit_ranker([Rankings(names, features[:5_000], right[:5_000])], decay=0.001)
    # Features are known by name, so they may come in another order.
    named = {"noise": features[5_000:, :, 1], "signal": features[5_000:, :, 0]}
    table = stacked(named, ranker.names)
    assert np.mean(ranker.network.probabilities(table).argmax(axis=1) == right[5_000:]) > 0.9


def test_parameters_survive_their_file(tmp_path):
    path = write_parameters(shipped_parameters(), tmp_path / "p.npz")
    np.testing.assert_equal(read_parameters(path), shipped_parameters())
    assert path.stat().st_size < 5 * 2**20
