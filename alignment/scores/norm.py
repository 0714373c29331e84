"""What a script expects of a sequence, with or without one of its own sequences' counts."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acquisition.corpus.records import SequenceRecord, StepRecord
from alignment.script.assembly import USUAL_SHARE
from alignment.script.structure import Edge, Event, Script
from alignment.script.thinning import order_of
from loomcore.language.languages import base_of, language_of

CENTRAL_SHARE = USUAL_SHARE
MAX_DISSENT = 0.1
"""An order is fixed only if no larger share of those who name both events reverses it."""
MIN_FOR_ORDER = 2
MIN_SEQUENCES = 10
"""A smaller script is more likely written by hand than a crowd's, and gives no percentiles."""
MIN_STEPS_TO_RECOGNISE = 3

Flags = NDArray[np.bool_]
Counts = NDArray[np.int64]
Visit = tuple[int, int]
"""A step's position, and the number of an event that it names."""


class Standard(NamedTuple):
    """What one sequence is held to. Arrays go by the events' numbers."""

    central: Flags
    fixed: Flags
    """Events by events: whether the first must come before the second."""


class Tally(NamedTuple):
    """How many sequences there are, name each event, and put it before another."""

    sequences: int
    holders: Counts
    before: Counts


class Norm:
    """A script that sequences are scored against. It never changes."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.numbers = {event.id: number for number, event in enumerate(script.events)}
        self._visits: dict[str, list[Visit]] = defaultdict(list)
        steps = defaultdict(list)
        for step, event in script.placements():
            steps[step.sequence].append(StepRecord(step.position, step.text))
            named = (event.id, step.also) if event else ()
            self._visits[step.sequence] += ((step.position, self.numbers[x]) for x in named if x)
        self.sequences = [
            SequenceRecord(script.scenario, id, tuple(sorted(steps[id], key=lambda x: x.position)))
            for id in sorted(steps)
        ]
        self._tally = self._count(self._visits.values())
        self._paths = self._closure(script.edges)
        self._imposed = self._closure(self._imposed_edges())
        self._for_strangers = self._standard(self._tally)

    @cached_property
    def is_a_crowd(self) -> bool:
        """A hand-written script may give each of its steps a sequence of its own."""
        return sum(len(visits) > 1 for visits in self._visits.values()) >= MIN_SEQUENCES

    @cached_property
    def digest(self) -> str:
        """Of what the events' ids mean. Its letter keeps a spreadsheet from reading a number."""
        meanings = sorted(
            (event.id, sorted(step.text for step in event.descriptions) or [event.label])
            for event in self.script.events
        )
        return "n" + hashlib.blake2b(ascii(meanings).encode(), digest_size=4).hexdigest()

    def is_sorted(self, sequence: str) -> bool:
        return bool(self._visits[sequence])

    def standard(self, without: str | None = None) -> Standard:
        """What a new person is held to, or else this sequence of the norm."""
        if without is None:
            return self._for_strangers
        (sequences, holders, before), own = self._tally, self._count([self._visits[without]])
        rest = Tally(sequences - own.sequences, holders - own.holders, before - own.before)
        return self._standard(rest)

    def central_events(self) -> list[tuple[Event, float]]:
        """Those for a new person, each with the share of the norm's sequences that name it."""
        shares = (self._tally.holders / max(self._tally.sequences, 1)).tolist()
        return list(compress(zip(self.script.events, shares, strict=True), self.standard().central))

    def recognise(self, sequence: SequenceRecord) -> str | None:
        """The norm's sequence that this one is. Ids can't tell, as every file has a "1".

        It holds all of that one's steps word for word, and they are at least half of its own.
        """
        texts = {step.text for step in sequence.steps}
        alike = (one for text in texts for one in self._by_longest_step.get(text, ()))
        held = [(len(own), id) for id, own in alike if own <= texts and 2 * len(own) >= len(texts)]
        return max(held)[1] if held else None

    def excused(self, named: Iterable[int]) -> set[int]:
        """The events that a sequence does without: alternatives to its own, and other tracks'."""
        ids = {self.script.events[number].id for number in named}
        spared = {id for group in self.script.alternatives if ids & set(group) for id in group}
        track_of = self.script.track_of
        if taken := Counter(track_of[id] for id in ids if id in track_of):
            spared |= {id for id, track in track_of.items() if taken[track] < max(taken.values())}
        return {self.numbers[id] for id in spared if id in self.numbers}

    @cached_property
    def _by_longest_step(self) -> dict[str, list[tuple[str, set[str]]]]:
        found = defaultdict(list)
        for one in self.sequences if self.is_a_crowd else ():
            if len(texts := {step.text for step in one.steps}) >= MIN_STEPS_TO_RECOGNISE:
                found[max(texts, key=len)].append((one.id, texts))
        return found

    def _count(self, sequences: Iterable[Sequence[Visit]]) -> Tally:
        """A sequence with no step in any event was never sorted, and says nothing about them."""
        size, count = len(self.numbers), 0
        holders, before = np.zeros(size, np.int64), np.zeros((size, size), np.int64)
        for visits in filter(None, sequences):
            count += 1
            events, firsts = first_visits(visits)
            holders[events] += 1
            before[events[:, None], events] += firsts[:, None] < firsts
        return Tally(count, holders, before)

    def _standard(self, tally: Tally) -> Standard:
        central = tally.holders >= CENTRAL_SHARE * tally.sequences
        if not self.is_a_crowd and not central.any():
            central = ~central
        elif not self.is_a_crowd:
            central |= tally.holders == 0  # Someone wrote it into the script, with no steps.
        # The script leaves some orders free only because of the sequence that is now left out.
        freed = ~_is_steady(self._tally.before) & (tally.before >= MIN_FOR_ORDER) & ~self._paths.T
        fixed = _is_steady(tally.before) & (self._paths | freed) | self._imposed
        return Standard(central, fixed)

    def _imposed_edges(self) -> list[Edge]:
        """The orders that a person decided: as such, or by an edge that most sequences reverse."""
        edges = [Edge(first, second, 0) for first, second in self.script.fixed_orders]
        for edge in self.script.edges:
            a, b = self.numbers[edge.before], self.numbers[edge.after]
            if self._tally.before[b, a] > self._tally.before[a, b]:
                edges.append(edge)
        return edges

    def _closure(self, edges: Iterable[Edge]) -> Flags:
        order, size = order_of(self.script.events, edges), len(self.numbers)
        paths = [order.holds(a, b) for a in range(size) for b in range(size)]
        return np.array(paths, bool).reshape(size, size)


def sequence_language(record: SequenceRecord) -> str | None:
    """It is the same in any order of the steps, and None if they are too short to tell."""
    found = language_of(" ".join(sorted(step.text for step in record.steps)))
    return found and base_of(found)


def first_visits(visits: Iterable[Visit]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The events that a sequence names, and the position at which it first names each."""
    firsts = {event: position for position, event in sorted(visits, reverse=True)}
    return np.array(list(firsts), np.intp), np.array(list(firsts.values()), np.intp)


def _is_steady(before: Counts) -> Flags:
    return MAX_DISSENT * (before + before.T) >= before.T
