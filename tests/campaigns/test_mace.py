"""MACE, against the paper's formulas written out plainly and against crowd-kit."""

import random
from collections import Counter
from math import prod

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from acquisition.quality.votes import PRIOR_GUESSED, PRIOR_HABIT, PRIOR_KNOWN, ROUNDS, Vote, mace

VOTES = st.lists(
    st.builds(Vote, st.integers(0, 5), st.integers(0, 4), st.sampled_from("abc")),
    unique_by=lambda vote: vote[:2],
    min_size=1,
)
KNOWN = st.sampled_from([{}, {0: "a"}, {0: "z"}, {99: "b"}])
# What crowd-kit 1.4.2's `MACE().fit_predict` gives for `simulated(quota, 60, seed=0)`.
CROWD_KIT = {
    1: "cddddcdcdabbabeadecedacabcdedadaebeddaaaeaadaceabdabdbbbedaa",
    3: "ddaceddcdeebabcbaeceebcaacdeacdcebeddecaeaadaedcbcaaebbbedca",
    5: "ddaceddcdcebebcbaeceebcaacdeacdcebeddecaeaadaedcbcabebbbedaa",
}


def simulated(quota, items, seed):
    draw = random.Random(seed)
    skills = [0.9, 0.8, 0.7, 0.9, 0.1]
    truth = [draw.choice("abcde") for _ in range(items)]
    return [
        Vote(item, person, label if draw.random() < skills[person] else draw.choice("aabcde"))
        for item, label in enumerate(truth)
        for person in draw.sample(range(len(skills)), quota)
    ]


def from_the_paper(votes, known):
    """Sums over each true label and each vote's being known or guessed, as in Hovy et al."""
    labels = sorted({vote.label for vote in votes} | set(known.values()))
    people = {vote.contributor for vote in votes}
    skill = dict.fromkeys(people, PRIOR_KNOWN / (PRIOR_KNOWN + PRIOR_GUESSED))
    habit = {(person, label): 1 / len(labels) for person in people for label in labels}

    def ways(vote, truth):
        own = skill[vote.contributor]
        return own * (vote.label == truth), (1 - own) * habit[vote.contributor, vote.label]

    for _ in range(ROUNDS):
        posteriors, knew, guessed = {}, Counter(), Counter()
        for item in {vote.item for vote in votes}:
            own = [vote for vote in votes if vote.item == item]
            possible = [known[item]] if item in known else labels
            joint = {truth: prod(sum(ways(vote, truth)) for vote in own) for truth in possible}
            posteriors[item] = {truth: p / sum(joint.values()) for truth, p in joint.items()}
            for truth, p in posteriors[item].items():
                for vote in own:
                    knowing, guessing = ways(vote, truth)
                    knew[vote.contributor] += p * knowing / (knowing + guessing)
                    guessed[vote.contributor, vote.label] += p * guessing / (knowing + guessing)
        for person in people:
            guesses = sum(guessed[person, label] for label in labels)
            total = knew[person] + guesses + PRIOR_KNOWN + PRIOR_GUESSED
            skill[person] = (knew[person] + PRIOR_KNOWN) / total
            for label in labels:
                count = guessed[person, label] + PRIOR_HABIT / len(labels)
                habit[person, label] = count / (guesses + PRIOR_HABIT)
    return posteriors, skill


@given(VOTES, KNOWN)
def test_confidences_and_skills_are_those_of_the_papers_model(votes, known):
    result, (posteriors, skills) = mace(votes, known), from_the_paper(votes, known)
    assert result.skills == pytest.approx(skills)
    assert result.answers.keys() == posteriors.keys()
    for item, (label, confidence) in result.answers.items():
        assert confidence == pytest.approx(posteriors[item][label])
        assert confidence == pytest.approx(max(posteriors[item].values()))


@given(VOTES, KNOWN)
@example(simulated(1, 100, seed=0), {})
def test_an_answer_is_a_label_that_somebody_chose(votes, known):
    for item, (label, _) in mace(votes, known).answers.items():
        chosen = {vote.label for vote in votes if vote.item == item}
        assert label in ({known[item]} if item in known else chosen)


@pytest.mark.parametrize(("quota", "most_differing"), [(1, 0), (3, 2), (5, 2)])
def test_the_answers_are_crowd_kits_but_for_near_ties(quota, most_differing):
    """Its priors differ, so an item on which all votes differ can go either way."""
    answers = mace(simulated(quota, 60, seed=0), {}).answers
    differing = [i for i, label in enumerate(CROWD_KIT[quota]) if answers[i][0] != label]
    assert len(differing) <= most_differing
    assert all(answers[item][1] < 0.6 for item in differing)
