"""Setting the model's view of each step against the method's. Arrays have a row for each step.

A column is one of the model's events, and the last is for having none.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from acquisition.corpus.records import SequenceRecord, StepKey, StepRecord
from alignment.induction.default.method import Stages
from alignment.induction.default.placing import Events, Placement
from alignment.induction.grouping import Problem, in_canonical_order
from alignment.revision.listing import Listing
from alignment.revision.regrouping import Regrouping
from alignment.script.structure import Candidate, Description, Event, Script
from loomcore.language.arrays import Floats, Indices, floats, shares
from loomcore.language.cues import Network

LEAST_CHANCE = 0.01
"""The method sets a step against its likest events only, and may overlook the right one."""
WEIGHT_OF_LIKEST = 2
"""For a step that the model didn't see, its event for the likest one is so many times likelier."""
LEAST_IF_AGREED = 0.7
"""Where both views agree, the confidence rises from this to 1 with the method's probability."""
IF_DISPUTED = 0.55
"""Below the bound for doubtful steps, so that these lead the review."""
MAX_RUNNERS_UP, MIN_RUNNER_UP = 3, 0.02
STEPS_AT_ONCE = 2000


def sequences_of(script: Script) -> tuple[SequenceRecord, ...]:
    steps = defaultdict(list)
    for step, _ in sorted(script.placements(), key=lambda pair: pair[0].key):
        steps[step.sequence].append(StepRecord(step.position, step.text))
    records = (SequenceRecord(script.scenario, id, tuple(own)) for id, own in steps.items())
    return in_canonical_order(records)


@dataclass(frozen=True)
class Views:
    problem: Problem
    names: tuple[str, ...]
    """Empty for an event that the model passed over."""
    votes: Indices
    """The model's event."""
    is_seen: NDArray[np.bool_]
    """Whether the model saw the step's wording. If so its vote wins, as it is right more often."""
    chances: Floats
    """The method's probabilities of the model's events."""

    @property
    def ours(self) -> Indices:
        return np.asarray(self.chances.argmax(axis=1))

    @property
    def is_disputed(self) -> NDArray[np.bool_]:
        return np.asarray(self.votes != self.ours)

    def checked(self, answers: dict[int, int]) -> Self:
        """With the model's second answers, by row."""
        votes, is_seen = self.votes.copy(), self.is_seen.copy()
        votes[list(answers)], is_seen[list(answers)] = list(answers.values()), True
        return replace(self, votes=votes, is_seen=is_seen)

    def placed(self) -> tuple[list[Event], list[Description]]:
        """The events, whose ids are their columns, and the unassigned steps."""
        rows, chances = np.arange(len(self.votes)), self.chances + LEAST_CHANCE
        chances[rows, self.votes] *= WEIGHT_OF_LIKEST
        homes = np.where(self.is_seen, self.votes, chances.argmax(axis=1))
        agreed = LEAST_IF_AGREED + (1 - LEAST_IF_AGREED) * self.chances[rows, homes]
        sureness = floats(np.where(self.is_disputed, IF_DISPUTED, agreed))
        members = defaultdict(list)
        for step, home in zip(self._described(homes, sureness), homes.tolist(), strict=True):
            members[home].append(step)
        unassigned = members.pop(len(self.names), [])
        return [Event(str(n), self.names[n], tuple(own)) for n, own in members.items()], unassigned

    def _described(self, homes: Indices, sureness: Floats) -> list[Description]:
        """What is left of a step's probability goes to the views that lost."""
        rows, others = np.arange(len(homes)), self.chances.astype(float) + 1e-6
        others[rows, self.votes] += 1
        others[rows, homes] = 0
        others = (shares(others) * (1 - sureness[:, None]))[:, :-1]
        others[:, np.setdiff1d(np.arange(len(self.names)), homes)] = 0
        likeliest = np.argsort(-others, axis=1, kind="stable")[:, :MAX_RUNNERS_UP]
        chances = np.take_along_axis(others, likeliest, axis=1).astype(float).round(3).tolist()
        rivals = (
            tuple(Candidate(str(n), p) for n, p in zip(*row, strict=True) if p >= MIN_RUNNER_UP)
            for row in zip(likeliest.tolist(), chances, strict=True)
        )
        rated = zip(sureness.astype(float).round(3).tolist(), rivals, strict=True)
        steps = zip(self.problem.rows, self.problem.texts, rated, strict=True)
        return [Description(*key, text, *rating) for key, text, rating in steps]


def weigh(
    problem: Problem, script: Script, listing: Listing, said: Regrouping, placing: Network
) -> Views:
    passed_over = [e.id for e in script.events if e.descriptions and e.id not in said.of_group]
    names = (*said.names, *[""] * len(passed_over))
    of_group = {id: n for n, id in enumerate(passed_over, len(said.names))} | dict(said.of_group)
    votes, seen = np.empty(len(problem.texts), np.intp), np.zeros(len(problem.texts), bool)

    def vote(steps: tuple[StepKey, ...], column: int | None) -> Indices:
        rows = np.array([problem.rows[step] for step in steps], np.intp)
        votes[rows] = len(names) if column is None else column
        return rows

    groups = [vote(event.keys, of_group.get(event.id)) for event in script.events]
    groups.append(vote(tuple(step.key for step in script.unassigned), None))
    for index, line in enumerate(listing.lines):
        seen[vote(line.steps, said.of_line.get(index, of_group.get(line.event or "")))] = True
    for rows in groups:
        _follow_the_likest(problem, votes, rows[~seen[rows]], rows[seen[rows]])
    chances = _chances(problem, votes, len(names), placing)
    return Views(problem, names, votes, seen, chances)


def _follow_the_likest(problem: Problem, votes: Indices, unseen: Indices, seen: Indices) -> None:
    """A step that wasn't shown goes where the likest shown step of its event has gone."""
    for start in range(0, len(unseen) if len(seen) else 0, STEPS_AT_ONCE):
        rows = unseen[start : start + STEPS_AT_ONCE]
        votes[rows] = votes[seen[(problem.vectors[rows] @ problem.vectors[seen].T).argmax(axis=1)]]


def _chances(problem: Problem, votes: Indices, count: int, placing: Network) -> Floats:
    """The method places each step among the model's events, without that step's own vote."""
    stages, chances = Stages(problem), np.zeros((len(votes), count), np.float32)
    sample, sampled = stages.evidence.sample.rows, stages.evidence.sampled
    if len(filled := np.setdiff1d(votes[sample], count)):
        events = Events(sampled, members := floats(votes[sample, None] == filled))
        placed = chances[:, filled]
        placed[sample] = Placement(sampled, events).choices(members).probabilities(placing)
        stages.place_the_rest(placed, events, placing)
        chances[:, filled] = placed
    return floats(np.c_[chances, (1 - chances.sum(axis=1)).clip(0)])
