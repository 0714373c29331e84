"""Comparing a draft with the crowd's script: the events it covers, misses, invents and swaps."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from acquisition.corpus.records import is_model_written
from alignment.script.structure import Description, Event, Script, with_second_steps
from alignment.script.thinning import order_of
from loomcore.language.encoder import Encoder
from loomcore.language.languages import base_of, is_english
from loomcore.language.steps.encoder import for_language
from loomcore.language.words import plain

MIN_LIKENESS, MIN_LIKENESS_ACROSS_LANGUAGES = 0.7, 0.65
"""With either, about four in five of other people's steps find an event."""
NEIGHBOURS = 5
SHARPNESS = 20
MIN_SHARE_OF_USUAL_EVENT = 0.1


class CrowdEvents:
    """Finds the event of the crowd's script that a step describes, by its nearest steps."""

    def __init__(self, script: Script, encoder: Encoder, least: float = MIN_LIKENESS) -> None:
        self.script, self._encoder, self._least = script, encoder, least
        steps = [(i, s.text) for i, event in enumerate(script.events) for s in event.descriptions]
        self._owners = np.array([index for index, _ in steps])
        self._vectors = encoder.encode([plain(text) for _, text in steps])
        self._order = order_of(script.events, script.edges)

    def find(self, steps: Sequence[str]) -> list[int | None]:
        """Find the index of each step's event, or None if the crowd wrote nothing like it."""
        if not (steps and self.script.events):
            return [None] * len(steps)
        vectors = self._encoder.encode([plain(step) for step in steps])
        return [self._vote(self._vectors @ vector) for vector in vectors]

    def _vote(self, likeness: np.ndarray) -> int | None:
        if likeness.max() < self._least:
            return None
        cut = max(len(likeness) - NEIGHBOURS, 0)
        near = np.flatnonzero(likeness >= np.partition(likeness, cut)[cut])
        nearest = near[np.argsort(-likeness[near], kind="stable")[:NEIGHBOURS]]
        return int(
            np.bincount(self._owners[nearest], np.exp(SHARPNESS * likeness[nearest])).argmax()
        )

    def coverage(self, found: Sequence[int | None]) -> float:
        """Return the share of the crowd's events that were found, weighted by their support."""
        supports = [event.support for event in self.script.events]
        return sum(supports[i] for i in set(found) if i is not None) / max(sum(supports), 1)

    def agrees(self, first: int | None, second: int | None) -> bool | None:
        """Tell whether the crowd has two events in this order, or None if it leaves them free."""
        if first is None or second is None:
            return None
        if self._order.holds(first, second):
            return True
        return False if self._order.holds(second, first) else None


class EventMatch(NamedTuple):
    event: Event
    covered_by: list[Event]
    """The draft's events that say the same. There are none if it is missed."""


class Swap(NamedTuple):
    """Two of the crowd's events, in the crowd's order. The draft has them the other way round."""

    first: Event
    second: Event


class Comparison(NamedTuple):
    matches: list[EventMatch]
    """The crowd's usual events, and the rare ones that the draft covers."""
    invented: list[Event]
    swaps: list[Swap]
    coverage: float
    order_agreement: float | None
    """The share of agreement among the pairs of events that both scripts put in an order."""

    @property
    def missed(self) -> list[Event]:
        return [match.event for match in self.matches if not match.covered_by]

    def by_labels(self) -> dict[str, Any]:
        return {
            "covered": [match.event.label for match in self.matches if match.covered_by],
            "missed": [event.label for event in self.missed],
            "invented": [event.label for event in self.invented],
            "swaps": [[event.label for event in swap] for swap in self.swaps],
            "coverage": self.coverage,
            "order_agreement": self.order_agreement,
        }


def compare_scripts(draft: Script, crowd: Script, encoder: Encoder) -> Comparison:
    """Match each draft event where most of its steps go. Only people's steps are the crowd's."""
    encoder = for_language(
        encoder, draft.language if is_english(crowd.language) else crowd.language
    )
    is_across = base_of(draft.language) != base_of(crowd.language)
    least = MIN_LIKENESS_ACROSS_LANGUAGES if is_across else MIN_LIKENESS
    known = CrowdEvents(crowd := _peoples_part(crowd), encoder, least)
    found = [_commonest(known.find([x.text for x in one.descriptions])) for one in draft.events]
    covering: dict[int | None, list[Event]] = {}
    for event, index in zip(draft.events, found, strict=True):
        covering.setdefault(index, []).append(event)
    usual = MIN_SHARE_OF_USUAL_EVENT * crowd.sequence_count
    matches = (
        EventMatch(event, covering.get(index, [])) for index, event in enumerate(crowd.events)
    )
    verdicts = _order_verdicts(draft, found, known)
    swapped = sorted((second, first) for (first, second), agrees in verdicts.items() if not agrees)
    return Comparison(
        [match for match in matches if match.covered_by or match.event.support >= usual],
        covering.get(None, []),
        [Swap(crowd.events[first], crowd.events[second]) for first, second in swapped],
        known.coverage(found),
        1 - len(swapped) / len(verdicts) if verdicts else None,
    )


def _commonest(found: Sequence[int | None]) -> int | None:
    """Return the commonest match, or None unless most steps match some event of the crowd's."""
    votes = Counter(index for index in found if index is not None)
    return votes.most_common(1)[0][0] if 2 * votes.total() > len(found) else None


def _peoples_part(script: Script) -> Script:
    def theirs(steps: tuple[Description, ...]) -> tuple[Description, ...]:
        return tuple(step for step in steps if not is_model_written(step.sequence))

    events = (replace(event, descriptions=theirs(event.descriptions)) for event in script.events)
    kept = with_second_steps(event for event in events if event.descriptions)
    return replace(script, events=kept, unassigned=theirs(script.unassigned))


def _order_verdicts(
    draft: Script, found: Sequence[int | None], known: CrowdEvents
) -> dict[tuple[int, int], bool]:
    """Judge each ordered pair. The commonest draft event speaks for a crowd's event it covers."""
    by_support = sorted(range(len(found)), key=lambda own: draft.events[own].support)
    speakers = {index: own for own in by_support if (index := found[own]) is not None}
    order = order_of(draft.events, draft.edges)
    return {
        (first, second): agrees
        for first, second in combinations(sorted(speakers, key=speakers.__getitem__), 2)
        if order.holds(speakers[first], speakers[second])
        and (agrees := known.agrees(first, second)) is not None
    }
