"""Multi-argument events: Pichotta and Mooney (2014).

Pairs are 2-skip bigrams over all of a document's events. What is counted is two verbs, which of
their arguments are filled, and which are the same entity: "ask(x, y), answer(y, x)". A context
event so names the entities of the events near it. Scores are smoothed and summed as in `bigram`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from loomcore.messages.wording import counted
from prediction.chains import counts
from prediction.chains.events import OBJECT, SUBJECT, EventArgument, Narrative, Slot, StoryEvent
from prediction.chains.gaps import Query
from prediction.predictors.bigram import REACH, gains, log_probabilities
from prediction.predictors.interface import DEFAULT_SETUP, Predictor, Scores, Setup
from prediction.predictors.pair_counts import REASONS
from prediction.predictors.unigram import seen_in_training

# An argument is the other event's subject (1), object (2), prepositional object (3), or none (0).
LINKS = (4, 4, 4)
LINKINGS = 64
NO_ENTITY = -1
OTHER = EventArgument("something")


class VerbShape(NamedTuple):
    """An event without its nouns: the verb, and which of its arguments are filled."""

    verb: str
    negated: bool
    has_subject: bool
    has_object: bool
    preposition: str

    def event(self, arguments: Sequence[EventArgument]) -> StoryEvent:
        subject, direct, other = (
            x if has else None for x, has in zip(arguments, self[2:], strict=True)
        )
        return StoryEvent(self.verb, subject, direct, other, self.preposition, self.negated)


class Votes(NamedTuple):
    """The events that training saw near one context event, if the protagonist can take part."""

    event: StoryEvent
    relation: str
    slots: NDArray[Any]
    shapes: NDArray[Any]
    links: NDArray[Any]
    times: NDArray[Any]


@dataclass
class MultiArgument(Predictor):
    name = "multi_argument"

    frequencies: NDArray[np.int64]
    shapes: Sequence[VerbShape]
    later: csr_array
    """Counts by shape, and by a later event's shape with its links to the row's event."""
    earlier: csr_array

    def __post_init__(self) -> None:
        self.shapes = [VerbShape(*shape) for shape in self.shapes]  # A file holds plain lists.
        self.rows = {shape: row for row, shape in enumerate(self.shapes)}
        self.slots_of_shape = np.array([self._slots(shape) for shape in self.shapes])

    @classmethod
    def fit(cls, narratives: Sequence[Narrative], setup: Setup = DEFAULT_SETUP) -> Self:
        chains = counts.slot_chains(narratives, setup.progress)
        told = counts.number_chains([_shape(x) for x in one.events] for one in narratives)
        every = (_entities(event) for one in narratives for event in one.events)
        entities = np.fromiter(every, (np.int32, 3), len(told.items))
        first, second = map(np.concatenate, zip(*told.places(REACH), strict=True))
        size = len(told.vocabulary)

        def count(given: NDArray[Any], other: NDArray[Any]) -> csr_array:
            columns = told.items[other] * LINKINGS + _linking(entities[other], entities[given])
            return counts.tally(told.items[given], columns, (size, size * LINKINGS))

        pairs = count(first, second), count(second, first)
        return cls(chains.vocabulary, chains.frequencies, told.vocabulary, *pairs)

    def score_all(self, query: Query) -> Scores:
        total, before = np.zeros(len(self.vocabulary)), 0
        for votes in self._votes(query):
            total += gains(np.bincount(votes.slots, votes.times, len(total)), self.usual)
            before += votes.relation == "after"
        return log_probabilities(self.usual, total, before)

    def complete(self, query: Query, slots: Sequence[Slot]) -> list[StoryEvent]:
        votes, bare = list(self._votes(query)), super().complete(query, slots)
        found = (self._events(query, votes, slot).most_common(1) for slot in slots)
        return [best[0][0] if best else event for best, event in zip(found, bare, strict=True)]

    def evidence(self, query: Query, slots: Sequence[Slot]) -> list[tuple[str, ...]]:
        votes = list(self._votes(query))
        return [self._reasons(votes, self.numbers[slot]) for slot in slots]

    def _reasons(self, votes: Sequence[Votes], slot: int) -> tuple[str, ...]:
        seen = {(x.relation, str(x.event)): int(x.times[x.slots == slot].sum()) for x in votes}
        return tuple(
            f'Came {relation} events like "{event}" {counted(times, "time")}.'
            for (relation, event), times in Counter(seen).most_common(REASONS)
            if times
        ) or seen_in_training(self.frequencies[slot])

    def _events(self, query: Query, votes: Sequence[Votes], slot: Slot) -> Counter[StoryEvent]:
        events: Counter[StoryEvent] = Counter()
        for one in votes:
            named = OTHER, one.event.subject, one.event.object, one.event.prep_object
            fitting = np.flatnonzero(one.slots == self.numbers[slot])
            for place in fitting[np.argsort(-one.times[fitting], kind="stable")[:REASONS]]:
                arguments = [_plain(named[link] or OTHER) for link in one.links[place]]
                arguments[slot.position] = query.protagonist_argument
                events[self.shapes[one.shapes[place]].event(arguments)] += one.times[place]
        return events

    def _votes(self, query: Query) -> Iterator[Votes]:
        sides = ("after", self.later, query.before[-REACH:])
        for relation, pairs, events in (sides, ("before", self.earlier, query.after[:REACH])):
            for event in (one for one in events if _shape(one) in self.rows):
                columns, times = counts.row_of(pairs, self.rows[_shape(event)])
                shapes, linkings = np.divmod(columns, LINKINGS)
                links = np.stack(np.unravel_index(linkings, LINKS), axis=1)
                slots = self._protagonist_slots(_entities(event), query.protagonist, shapes, links)
                kept = slots >= 0
                yield Votes(event, relation, slots[kept], shapes[kept], links[kept], times[kept])

    def _protagonist_slots(
        self, entities: Sequence[int], protagonist: int, shapes: NDArray[Any], links: NDArray[Any]
    ) -> NDArray[Any]:
        """Find the protagonist's slots. If the context event lacks it, it is the first unlinked."""
        link = entities.index(protagonist) + 1 if protagonist in entities else 0
        slots = np.where(links == link, self.slots_of_shape[shapes], -1)
        return np.asarray(slots[np.arange(len(slots)), (slots >= 0).argmax(axis=1)])

    def _slots(self, shape: VerbShape) -> list[int]:
        verb = shape.event([OTHER] * 3).predicate
        places = zip((SUBJECT, OBJECT, shape.preposition), shape[2:], strict=True)
        return [self.numbers.get(Slot(verb, name), -1) if has else -1 for name, has in places]

    @cached_property
    def usual(self) -> Scores:
        return np.asarray(self.frequencies / self.frequencies.sum())


def _shape(event: StoryEvent) -> VerbShape:
    filled = event.subject is not None, event.object is not None
    return VerbShape(event.verb, event.negated, *filled, event.preposition)


def _entities(event: StoryEvent) -> list[int]:
    arguments = event.subject, event.object, event.prep_object
    return [NO_ENTITY if x is None or x.entity is None else x.entity for x in arguments]


def _linking(entities: NDArray[Any], given: NDArray[Any]) -> NDArray[Any]:
    same = (entities[:, :, None] == given[:, None, :]) & (entities != NO_ENTITY)[:, :, None]
    links = (same.argmax(axis=2).astype(np.int8) + 1) * same.any(axis=2)
    return np.asarray(np.ravel_multi_index(tuple(links.T), LINKS), np.int32)


def _plain(argument: EventArgument) -> EventArgument:
    return EventArgument(argument.noun, argument.entity)
