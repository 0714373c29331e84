"""Ranking the questions by their expected gain, choosing their examples, and their edits."""

import zlib
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from acquisition.corpus.records import StepKey
from alignment.decisions.edits import Answer, Batch, Edit, Suggest
from alignment.decisions.statements import Keys
from alignment.decisions.working import WorkingScript
from alignment.induction.grouping import UNASSIGNED
from alignment.questions.candidates import Candidates, Change, Weights, forecast, shipped_weights
from alignment.questions.membership import Membership
from alignment.questions.space import StepSpace
from loomcore.language.arrays import Indices

EXAMPLES = 3
TYPICAL_STEPS = 12
"""An event's examples are drawn from this many steps, so that one odd step spoils few."""
CAUTION = 1.5
"""The forecast is raised to this power in the ranking, because it overrates long shots."""
MIN_CHANCE_OF_REFUGE = 0.5
DECISIONS_IN_A_ROUND = 10
OUTLOOK_ANSWERS = 10
LITTLE_GAIN = 0.003


@dataclass(frozen=True)
class Question:
    """Asks if `left` and `right` are one event. They are examples of `group` and of `target`."""

    kind: Change
    left: Keys
    right: Keys
    group: Keys
    """Similar steps that share an event, or are all unassigned."""
    target: Keys
    """The steps of an event, less the group."""
    refuge: StepKey | None
    """A group that leaves its event goes beside this step, or with None to a new event."""
    gain: float
    """What the answer is expected to add to B-cubed F1."""
    marks: tuple[str, ...]
    """The marks by which the queue knows a skipped question and its near repeats."""

    @property
    def id(self) -> str:
        return " ".join(self.marks)

    def edit(self, *, same: bool) -> Edit:
        """The edit for an answer. It binds the examples, and suggests that their group follow."""
        answer = Answer(
            kind="same" if same else "different", left=list(self.left), right=list(self.right)
        )
        spread = self._joining() if same else self._leaving()
        return Batch(edits=[answer, spread]) if spread else answer

    def _joining(self) -> Suggest | None:
        if self.kind != Change.MERGE and len(self.group) == len(self.left):
            return None
        # The examples of two events meet in the one that earlier decisions bind more steps to.
        steps = self.group + (self.target if self.kind == Change.MERGE else ())
        return Suggest(steps=list(steps), beside=self.right[0])

    def _leaving(self) -> Suggest | None:
        if self.kind != Change.SPLIT:
            return None
        return Suggest(steps=list(self.group), beside=self.refuge or self.left[0])


class Outlook(NamedTuple):
    """What the next answers are expected to add to B-cubed F1."""

    answers: int
    gain: float

    @property
    def is_little(self) -> bool:
        return self.gain < LITTLE_GAIN


class Queue:
    """The questions about one state of a script. `space` must hold exactly its steps."""

    def __init__(
        self, working: WorkingScript, space: StepSpace, weights: Weights | None = None
    ) -> None:
        self.membership = Membership(working, space)
        self.candidates = Candidates(self.membership)
        self._space = space
        self._shares = forecast(self.candidates, weights or shipped_weights())

    def questions(self, skipped: Container[str] = ()) -> Iterator[Question]:
        """The questions, best first. `skipped` holds the marks of skipped ones, and may grow."""
        return self.in_order(self._ranking, skipped)

    def in_order(self, candidates: Iterable[int], skipped: Container[str]) -> Iterator[Question]:
        """The questions of these candidates, but for the skipped ones.

        The near repeats of a skipped question stay away too, for the rest of the round.
        """
        round_number = self.membership.working.decisions.count // DECISIONS_IN_A_ROUND
        for candidate in candidates:
            left = self._examples(self._space.typical_first(self._group(candidate)))
            event = self.membership.events[self.candidates.event[candidate]].id
            steps = self._keys(left)
            exact = _mark(event, sorted(steps))
            near = [_mark(event, step, round_number) for step in steps]
            if exact not in skipped and 2 * sum(mark in skipped for mark in near) <= len(near):
                yield self._question(candidate, left, [exact, *near])

    def outlook(self, skipped: Container[str] = ()) -> Outlook:
        best = islice(self._about_different_steps(skipped), OUTLOOK_ANSWERS)
        return Outlook(OUTLOOK_ANSWERS, sum(question.gain for question in best))

    @cached_property
    def _ranking(self) -> list[int]:
        merit = self._shares**CAUTION * self.candidates.stakes
        ranking: list[int] = np.argsort(-merit, kind="stable").tolist()
        return ranking

    def _about_different_steps(self, skipped: Container[str]) -> Iterator[Question]:
        """The best questions that share no step, so that no gain is counted twice."""
        asked = np.zeros(len(self.membership.home), bool)
        fresh = (one for one in self._ranking if not asked[self._group(one)].any())
        for question in self.in_order(fresh, skipped):
            asked[[self._space.rows[step] for step in question.group]] = True
            yield question

    def _question(self, candidate: int, left: Indices, marks: list[str]) -> Question:
        group, kind = self._group(candidate), Change(self.candidates.kind[candidate])
        target = np.setdiff1d(self.membership.steps_of(self.candidates.event[candidate]), group)
        right = self._examples(_varied(self._space.typical_first(target), seed=left))
        return Question(
            kind,
            left=self._keys(left),
            right=self._keys(right),
            group=self._keys(group),
            target=self._keys(target),
            refuge=self._refuge(candidate) if kind == Change.SPLIT else None,
            gain=float(self._shares[candidate] * self.candidates.stakes[candidate]),
            marks=tuple(marks),
        )

    def _examples(self, rows: Indices) -> Indices:
        """Picks examples. A placed step leads, so that the answers about one event chain up."""
        anchor = rows[self.membership.placed[rows]][:1]
        return np.array(list(dict.fromkeys([*anchor, *rows[:EXAMPLES]]))[:EXAMPLES])

    def _refuge(self, candidate: int) -> StepKey | None:
        """A step of the event that a split-off group likely joins. A lone step gets unassigned."""
        groups, kinds = self.candidates.group, self.candidates.kind
        shares = self._shares * ((groups == groups[candidate]) & (kinds == Change.MOVE))
        if shares.max() > MIN_CHANCE_OF_REFUGE * self._shares[candidate]:
            rows = self.membership.steps_of(self.candidates.event[shares.argmax()])
            return self._keys(self._examples(self._space.typical_first(rows)))[0]
        unassigned = self._keys(np.flatnonzero(self.membership.home == UNASSIGNED)[:1])
        return unassigned[0] if unassigned and len(self._group(candidate)) == 1 else None

    def _group(self, candidate: int) -> Indices:
        return self.membership.groups.members(self.candidates.group[candidate])

    def _keys(self, rows: Indices) -> Keys:
        return tuple(self._space.keys[row] for row in rows.tolist())


def _mark(*parts: object) -> str:
    return f"{zlib.crc32(repr(parts).encode()):x}"


def _varied(rows: Indices, seed: Indices) -> Indices:
    count = max(EXAMPLES, min(TYPICAL_STEPS, len(rows) // 2))
    return np.asarray(np.r_[np.random.default_rng(seed).permutation(rows[:count]), rows[count:]])
