"""The measures of one sequence, from its steps' placements."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from alignment.scores.norm import Norm, Standard, first_visits
from alignment.scores.placement import PlacedSequence
from loomcore.language.words import plain


class Measures(NamedTuple):
    """`docs/scores.md` defines each."""

    steps: int
    central: int
    omissions: int
    intrusions: int
    sequencing_errors: int
    repetitions: int
    other_events: int
    unplaced: int


class Reversal(NamedTuple):
    """Two events that the norm has in this order, and the positions where a sequence has them."""

    first: str
    second: str
    first_position: int
    second_position: int


class Assessment(NamedTuple):
    """A sequence's measures, with what stands behind them."""

    placed: PlacedSequence
    measures: Measures
    central: set[str]
    """The central events that it names."""
    omitted: list[str]
    reversals: list[Reversal]
    repeating: set[int]
    """The positions of its repetitions."""


def assess(placed: PlacedSequence, norm: Norm) -> Assessment:
    standard, all_events = norm.standard(placed.in_norm), norm.script.events
    named = {norm.numbers[id] for one in placed.placements for id in one.events}
    expected = np.flatnonzero(standard.central).tolist()
    central = {all_events[number].id for number in expected if number in named}
    spared = named | norm.excused(named)
    omitted = [all_events[number].id for number in expected if number not in spared]
    reversals = _reversals(placed, norm, standard)
    repeating = set(_repetitions(placed))
    measures = Measures(
        steps=len(placed.placements),
        central=len(central),
        omissions=len(omitted),
        intrusions=sum(one.is_intrusion for one in placed.placements),
        sequencing_errors=len(reversals),
        repetitions=len(repeating),
        other_events=len(named) - len(central),
        unplaced=sum(not one.event and not one.is_intrusion for one in placed.placements),
    )
    return Assessment(placed, measures, central, omitted, reversals, repeating)


def _reversals(placed: PlacedSequence, norm: Norm, standard: Standard) -> list[Reversal]:
    """A step's second event is less sure, and takes no part in the order."""
    steps, ids = zip(placed.record.steps, placed.placements, strict=True), list(norm.numbers)
    events, firsts = first_visits((x.position, norm.numbers[y.event]) for x, y in steps if y.event)
    is_reversed = standard.fixed[events[:, None], events] & (firsts[:, None] > firsts)
    found = (
        Reversal(ids[events[a]], ids[events[b]], int(firsts[a]), int(firsts[b]))
        for a, b in zip(*np.nonzero(is_reversed), strict=True)
    )
    return sorted(found, key=lambda one: (one.second_position, one.first_position))


def _repetitions(placed: PlacedSequence) -> Iterator[int]:
    """The steps that name no new event, and say an earlier step again.

    The event alone can't tell, as "brush" and "floss" may share one.
    """
    named: set[str] = set()
    wordings: set[str] = set()
    for step, one in zip(placed.record.steps, placed.placements, strict=True):
        is_reworded = one.event and one.is_echo
        if named.issuperset(one.events) and (is_reworded or plain(step.text) in wordings):
            yield step.position
        named.update(one.events)
        wordings.add(plain(step.text))
