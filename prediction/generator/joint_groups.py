"""Grouping a draft's steps together with people's, whose events are given."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress, count

import numpy as np
from numpy.typing import NDArray

from acquisition.corpus.records import StepKey, is_model_written
from alignment.induction.default.compounds import second_events
from alignment.induction.default.evidence import Evidence
from alignment.induction.default.method import STEPS_AT_ONCE, main_events
from alignment.induction.default.networks import networks_for
from alignment.induction.default.placing import Events, Placement
from alignment.induction.grouping import UNASSIGNED, Grouping, Problem
from alignment.scores.evidence import Example
from alignment.scores.readings import INTRUSION_PROBABILITY, strangeness_of
from alignment.script.constraints import Apart, Constraint, Together
from alignment.script.loops import is_repetition
from loomcore.language.arrays import Indices, floats
from loomcore.language.encoder import RememberingEncoder
from loomcore.language.words import plain

STRAY_LIKENESS, GAP_LIKENESS, TWIN_LIKENESS, SAME_LIKENESS = 0.45, 0.55, 0.7, 0.9
"""Of some steps to an event: the mean cosine of each with the nearest that a person wrote in it."""
CLOSE_SECOND = 0.05
JOINING_CHANCE = 0.5
NEAR = 0.15
"""Of two places, which run from 0 for a sequence's first step to 1 for its last."""
USUAL_SHARE, LEAST_RATIO = 0.1, 1 / 3
"""The samples lack a usual event if they have less than this much of people's share."""
MAX_MEETING_OF_TWINS = 0.25
"""Two wordings of one event seldom stand in one sample."""
SURE_INTRUSION = 0.8
"""The probability of an intrusion that parts steps even from an event that people often name."""


def group_together(
    problem: Problem, events: Sequence[set[StepKey]], drafted: Mapping[StepKey, str]
) -> Grouping:
    """Group n is the nth of the crowd's `events`, and the groups beyond those are new.

    A person's step stays in its event, and one that has none can only join a new one. `drafted`
    has the events that the draft gives its own steps.
    """
    encoder = RememberingEncoder(problem.encoder)
    problem = replace(problem, encoder=encoder, constraints=list(_hints(events)))
    joint = JointGroups(problem, events, drafted)
    joint.place_by_people(problem)
    joint.leave_out_loops(problem.texts)
    joint.follow_draft()
    joint.join_twins()
    joint.part_from_intrusions(problem)
    return Grouping(joint.groups, also=second_events(problem, joint.groups))


def _hints(events: Sequence[set[StepKey]]) -> Iterator[Constraint]:
    earlier = frozenset[StepKey]()
    for steps in map(frozenset, events):
        yield Together("An event of the crowd's", steps)
        yield Apart("Two events of the crowd's", steps, earlier)
        earlier |= steps


class JointGroups:
    """The default method expects writers who word and order alike. Further passes mend its work."""

    def __init__(
        self, problem: Problem, events: Sequence[set[StepKey]], drafted: Mapping[StepKey, str]
    ) -> None:
        self._keys, self._count = list(problem.rows), len(events)
        self._by_model = np.array([is_model_written(key.sequence) for key in self._keys])
        self._sequence = np.repeat(np.arange(len(problem.lengths)), problem.lengths)
        rows = [sorted(problem.rows[key] for key in steps) for steps in events]
        self.groups = self._numbered(main_events(problem).groups, rows)
        self._place = np.concatenate([np.linspace(0, 1, length) for length in problem.lengths])
        self._places, vectors = [self._place[one].mean() for one in rows], problem.vectors
        self._likeness = np.stack([(vectors @ vectors[one].T).max(axis=1) for one in rows], axis=1)
        unused = count(max(self.groups.max() + 1, self._count))
        numbers = {id: next(unused) for id in sorted(set(drafted.values()))}
        own = (numbers[drafted[key]] if key in drafted else UNASSIGNED for key in self._keys)
        self._drafted = np.array(list(own))

    def _numbered(self, found: Indices, events: Sequence[list[int]]) -> Indices:
        """A group becomes the event that has most of its own steps in it. The largest wins."""
        number = self._count + np.arange(found.max() + 1)
        for event, rows in sorted(enumerate(events), key=lambda one: len(one[1])):
            if len(homes := found[rows][found[rows] != UNASSIGNED]):
                number[np.bincount(homes).argmax()] = event
        groups = np.append(number, UNASSIGNED)[found]
        groups[~self._by_model & (groups < self._count)] = UNASSIGNED
        for event, rows in enumerate(events):
            groups[rows] = event
        return groups

    def place_by_people(self, problem: Problem) -> None:
        """Chooses among the crowd's events again, with only people's steps as their members.

        Otherwise the samples' steps draw each other into one of two like events, and that would
        show as a difference.
        """
        evidence, (_, network) = Evidence(problem), networks_for(problem.encoder)
        sampled = self.groups[evidence.sample.rows]
        by_people = ~self._by_model[evidence.sample.rows]
        # Among very many samples, a rare event may have none of its steps drawn.
        if not len(drawn := np.intersect1d(sampled[by_people], np.arange(self._count))):
            return
        members = floats(self.groups[:, None] == drawn)
        events = Events(evidence.sampled, members[evidence.sample.rows] * by_people[:, None])
        others = evidence.layout.subsets(STEPS_AT_ONCE, without=evidence.sample)
        for subset in (evidence.sample, *others):
            steps = evidence.sampled if subset is evidence.sample else evidence.about(subset)
            placement, rows = Placement(steps, events), subset.rows
            guess = placement.choices(members[rows]).probabilities(network)
            guess = np.where(self._by_model[rows, None], guess, members[rows])
            chances = placement.choices(guess).probabilities(network)
            least = np.where(members[rows].any(axis=1), 0, JOINING_CHANCE)
            moves = self._by_model[rows] & (chances.max(axis=1) > least)
            self.groups[rows[moves]] = drawn[chances[moves].argmax(axis=1)]

    def leave_out_loops(self, texts: Sequence[str]) -> None:
        self.groups[self._by_model & list(map(is_repetition, texts))] = UNASSIGNED

    def follow_draft(self) -> None:
        """The draft's own events take the new groups, and steps that only fill an event's place."""
        own = self._drafted
        for group in np.unique(self.groups[self.groups >= self._count]):
            if len(homes := own[(self.groups == group) & (own != UNASSIGNED)]):
                self.groups[self.groups == group] = np.bincount(homes).argmax()
        for likeness, rows in self._parts():
            if likeness < STRAY_LIKENESS:
                self.groups[rows] = own[rows]

    def part_from_intrusions(self, problem: Problem) -> None:
        """Steps of another activity cover no event, however like one they sound.

        Less will do in an event that people name far more seldom, and the stranger the draft's
        usual step is.
        """
        texts = list(map(plain, problem.texts))
        events = np.where(self._in_crowds_events(), self.groups, self._count)
        people = np.flatnonzero(~self._by_model)
        examples = [Example(int(events[x]), int(self._sequence[x]), texts[x]) for x in people]
        theirs = list(compress(texts, self._by_model))
        chances = np.zeros(len(texts))
        chances[self._by_model] = strangeness_of(
            theirs, examples, self._count, problem.encoder, problem.language
        )
        trust = 1 - np.median(chances[self._by_model])
        shares = map(self._shares, range(self._count))
        limits = [
            INTRUSION_PROBABILITY if x < LEAST_RATIO * y else SURE_INTRUSION for x, y in shares
        ]
        for likeness, rows in self._parts():
            limit = trust * limits[self.groups[rows[0]]]
            if likeness < SAME_LIKENESS and chances[rows].mean() >= limit:
                self.groups[rows] = self._drafted[rows]

    def _in_crowds_events(self) -> NDArray[np.bool_]:
        return np.isin(self.groups, range(self._count))

    def _parts(self) -> list[tuple[float, list[int]]]:
        """The steps that an event of the draft has in one of the crowd's, with their likeness."""
        parts = defaultdict(list)
        for row in np.flatnonzero(self._by_model & self._in_crowds_events()).tolist():
            own = self._keys[row] if self._drafted[row] == UNASSIGNED else self._drafted[row]
            parts[self.groups[row], own].append(row)
        return [(self._likeness[rows, event].mean(), rows) for (event, _), rows in parts.items()]

    def join_twins(self) -> None:
        """Joins a new event to the crowd's that says the same, in other words or another place."""
        gaps = [event for event in range(self._count) if self._is_gap(event)]
        for group in np.unique(self.groups[self._by_model & (self.groups >= self._count)]):
            own = self._by_model & (self.groups == group)
            if (twin := self._twin(own, gaps)) is not None:
                self.groups[own] = twin

    def _twin(self, own: NDArray[np.bool_], gaps: list[int]) -> int | None:
        """Less likeness will do for an event that the samples lack, where these steps stand."""
        likeness, place = self._likeness[own].mean(axis=0), self._place[own].mean()
        likest = int(likeness.argmax())
        if likeness[likest] >= SAME_LIKENESS:
            return likest
        least = max(GAP_LIKENESS, likeness[likest] - CLOSE_SECOND)
        fitting = (x for x in gaps if likeness[x] >= least and abs(self._places[x] - place) < NEAR)
        twin = max(fitting, key=likeness.__getitem__, default=None)
        if (twin := likest if likeness[likest] >= TWIN_LIKENESS else twin) is None:
            return None
        meets = np.isin(self._sequence[own], self._sequence[self.groups == twin])
        return twin if meets.mean() <= MAX_MEETING_OF_TWINS else None

    def _is_gap(self, event: int) -> bool:
        people, model = self._shares(event)
        return people >= USUAL_SHARE and model < LEAST_RATIO * people

    def _shares(self, event: int) -> tuple[float, float]:
        """Of people's sequences that name it, and of the samples."""
        people, model = (
            len(set(self._sequence[side & (self.groups == event)])) / len(set(self._sequence[side]))
            for side in (~self._by_model, self._by_model)
        )
        return people, model
