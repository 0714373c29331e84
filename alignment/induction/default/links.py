"""Crowd links as soft evidence (after Wanzare, Zarcone, Thater and Pinkal, 2017)."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from acquisition.corpus.records import StepKey
from alignment.induction.grouping import Problem
from loomcore.language.arrays import Floats, unit

PRIOR_COMPARISONS = 8
"""A contributor counts as average until compared with others about this often."""
PULL = 1.0
HALF_PULL = 0.5
"""The total strength of ties at which they pull half as hard as they can."""

Answers = list[tuple[str, int]]
"""Each contributor's choice for one question: a step's row, or NO_STEP."""
NO_STEP = -1


class CrowdTies:
    """The ties between steps that contributors' links make.

    A tie grows with the reliability of those who chose it, and shrinks with those who answered the
    same question with another step, a gap or "nowhere".
    """

    def __init__(self, problem: Problem) -> None:
        questions = _questions(problem)
        weights = reliabilities(questions.values())
        votes: dict[tuple[int, int], float] = defaultdict(float)
        for (row, _), answers in questions.items():
            # One more voice that abstains keeps a lone answer from counting as certain.
            total = 1 + sum(weights[contributor] for contributor, _ in answers)
            for contributor, other in answers:
                if other != NO_STEP:
                    votes[row, other] += weights[contributor] / total
        pairs = np.array(list(votes), np.intp).reshape(-1, 2)
        self._rows, self._others = np.concatenate([pairs, pairs[:, ::-1]]).T
        # Squared, so that one voice against two counts for little.
        self._strengths = np.tile(list(votes.values()), 2) ** 2

    def pull(self, features: Floats) -> Floats:
        """Moves each step towards the steps that it is tied to."""
        if not len(self._rows):
            return features
        totals = np.bincount(self._rows, self._strengths)[self._rows]
        pulls = (PULL * self._strengths / (totals + HALF_PULL)).astype(np.float32)
        moved = features.copy()
        np.add.at(moved, self._rows, pulls[:, None] * features[self._others])
        return unit(moved)


def reliabilities(questions: Iterable[Answers]) -> dict[str, float]:
    """How often each contributor agrees with the others who were asked; 1 is average."""
    agreed: Counter[str] = Counter()
    compared: Counter[str] = Counter()
    for answers in questions:
        votes = Counter(choice for _, choice in answers)
        for contributor, choice in answers:
            agreed[contributor] += votes[choice] - 1
            compared[contributor] += len(answers) - 1
    average = (agreed.total() + 1) / (compared.total() + 1)
    return {
        who: ((agreed[who] / average + PRIOR_COMPARISONS) / (count + PRIOR_COMPARISONS)) ** 2
        for who, count in compared.items()
    }


def _questions(problem: Problem) -> dict[tuple[int, str], Answers]:
    """The answers to each question, sorted and without repeats so that row order plays no part."""
    answers = set()
    for link in problem.links:
        other, position = link.other_sequence, link.other_position
        choice = NO_STEP if position is None else problem.rows[StepKey(other, position)]
        answers.add((problem.rows[link.step], other, link.contributor, choice))
    questions: dict[tuple[int, str], Answers] = defaultdict(list)
    for row, sequence, contributor, choice in sorted(answers):
        questions[row, sequence].append((contributor, choice))
    return questions
