"""Aggregating votes into each item's answer and each contributor's skill, and their agreement.

Hovy, Berg-Kirkpatrick, Vaswani and Hovy (2013), Learning Whom to Trust with MACE. On each item a
person either knows the answer, or picks a label by a habit of their own. It is fitted by smoothed
expectation-maximisation from equal skills, so the same votes give the same result.

Krippendorff (2011), Computing Krippendorff's Alpha-Reliability, for nominal labels.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

ROUNDS = 50
# As if each person had known two items and guessed one before.
PRIOR_KNOWN, PRIOR_GUESSED = 2.0, 1.0
PRIOR_HABIT = 10.0


class Vote(NamedTuple):
    item: int
    contributor: int
    label: str


@dataclass(frozen=True, slots=True)
class Aggregate:
    answers: dict[int, tuple[str, float]]
    """Each item's likeliest label and its probability. A tie goes to the first label by name."""
    skills: dict[int, float]


def mace(votes: Sequence[Vote], known: Mapping[int, str]) -> Aggregate:
    """Aggregate the votes. `known` fixes the answers of some items."""
    if not votes:
        return Aggregate({}, {})
    items, item = np.unique([vote.item for vote in votes], return_inverse=True)
    people, person = np.unique([vote.contributor for vote in votes], return_inverse=True)
    labels = sorted({vote.label for vote in votes} | set(known.values()))
    label = np.searchsorted(labels, [vote.label for vote in votes])
    prior = np.array(
        [[0 if known.get(one, name) == name else -np.inf for name in labels] for one in items],
        dtype=float,  # Evidence is added to it, and whole numbers would cut that off.
    )
    skill = np.full(len(people), PRIOR_KNOWN / (PRIOR_KNOWN + PRIOR_GUESSED))
    habit = np.full((len(people), len(labels)), 1 / len(labels))
    for _ in range(ROUNDS):
        knowing, guessing = skill[person], (1 - skill[person]) * habit[person, label]
        evidence = prior.copy()
        np.add.at(evidence, (item, label), np.log1p(knowing / guessing))
        truth = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        truth /= truth.sum(axis=1, keepdims=True)

        knew = truth[item, label] * knowing / (knowing + guessing)
        skill = np.bincount(person, knew) + PRIOR_KNOWN
        skill /= np.bincount(person) + PRIOR_KNOWN + PRIOR_GUESSED
        habit = np.full(habit.shape, PRIOR_HABIT / len(labels))
        np.add.at(habit, (person, label), 1 - knew)
        habit /= habit.sum(axis=1, keepdims=True)
    answers = [(labels[row.argmax()], float(row.max())) for row in truth]
    return Aggregate(
        dict(zip(items.tolist(), answers, strict=True)),
        dict(zip(people.tolist(), skill.tolist(), strict=True)),
    )


def krippendorff_alpha(tallies: Iterable[Counter[str]]) -> float | None:
    """Alpha from each item's count of labels, or None if none can be compared or all are one."""
    totals: Counter[str] = Counter()
    observed = 0.0
    for tally in tallies:
        if tally.total() > 1:
            totals.update(tally)
            observed += _differing_pairs(tally)
    expected = _differing_pairs(totals) if len(totals) > 1 else 0
    return 1 - observed / expected if expected else None


def _differing_pairs(tally: Counter[str]) -> float:
    size = tally.total()
    return (size**2 - sum(count**2 for count in tally.values())) / (size - 1)
