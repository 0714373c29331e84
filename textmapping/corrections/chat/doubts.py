"""Choosing the event mentions that are worth asking a chat model about."""

from collections.abc import Hashable, Iterable
from heapq import nlargest
from typing import NamedTuple, TypeVar

from acquisition.corpus.ids import find_contacts
from textmapping.corrections.statements import span_of
from textmapping.stories.mentions import EventMention, MappedStory, Span

ONE_IN = 3
"""At most one event mention in this many is asked about."""
MIN_DOUBT = 0.25
"""Below this the mapper is right more often than the model."""

Key = TypeVar("Key", bound=Hashable)


class Doubts(NamedTuple):
    """What a story brings to the choice."""

    room: int
    """Its event mentions, less `ONE_IN` for each that a model has labelled."""
    open: dict[Span, float]


def doubt(mention: EventMention) -> float:
    """The probability that it has a wrong type, or has none though it is one of the events."""
    return 1 - mention.confidence


def doubts_of(mapped: MappedStory, settled: Iterable[Span] = (), asked: int = 0) -> Doubts:
    """A story with contact details is never sent, so it adds no room either."""
    if find_contacts(mapped.story.text):
        return Doubts(0, {})
    taken = {offset for span in settled for offset in range(*span)}
    free = (x for x in mapped.events if taken.isdisjoint(range(x.start, x.end)))
    found = {span_of(x): doubt(x) for x in free if doubt(x) >= MIN_DOUBT and not x.confirmed}
    return Doubts(len(mapped.events) - ONE_IN * asked, found)


def most_doubtful(stories: dict[Key, Doubts]) -> dict[Key, list[Span]]:
    """The mentions to ask about, in reading order. Ties go to the earlier one."""
    room = sum(one.room for one in stories.values()) // ONE_IN
    mentions = {(key, span): x for key, one in stories.items() for span, x in one.open.items()}
    chosen = set(nlargest(room, mentions, key=mentions.__getitem__))
    spans = {key: [x for x in one.open if (key, x) in chosen] for key, one in stories.items()}
    return {key: found for key, found in spans.items() if found}
