"""Queries: the context on both sides of a gap in a narrative, which a predictor fills."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from prediction.chains.events import EventArgument, Narrative, Slot, StoryEvent, chains_of, noun_of


@dataclass(frozen=True)
class Query:
    before: tuple[StoryEvent, ...]
    """All events before the gap, also those in which the protagonist has no part."""
    after: tuple[StoryEvent, ...] = ()
    """The events after the gap. There are none when the question is what comes next."""
    protagonist: int = 0
    """The entity whose event is missing."""
    sentences_before: tuple[str, ...] = ()
    """The whole sentences before the gap, so never the one that holds it."""
    sentences_after: tuple[str, ...] = ()

    @cached_property
    def chain_before(self) -> tuple[Slot, ...]:
        return self._chain(self.before)

    @cached_property
    def chain_after(self) -> tuple[Slot, ...]:
        return self._chain(self.after)

    @cached_property
    def protagonist_argument(self) -> EventArgument:
        return EventArgument(noun_of(self.protagonist, self.before + self.after), self.protagonist)

    @cached_property
    def is_main(self) -> bool:
        """Tell whether no one in the context takes part in more events than the protagonist."""
        events = self.before + self.after
        told = Counter(x for one in events for x in {y.entity for _, y in one.arguments()})
        return all(x is None or times <= told[self.protagonist] for x, times in told.items())

    def _chain(self, events: Sequence[StoryEvent]) -> tuple[Slot, ...]:
        return tuple(slot for event in events if (slot := event.slot(self.protagonist)))


def query_between(narrative: Narrative, sentence: int, protagonist: int | None = None) -> Query:
    """Put a gap before this sentence. Given the number of sentences, ask what comes next."""
    if protagonist is None:
        protagonist = next((chain.entity for chain in chains_of(narrative.events)), 0)
    return Query(
        tuple(event for event in narrative.events if event.sentence < sentence),
        tuple(event for event in narrative.events if event.sentence >= sentence),
        protagonist,
        narrative.sentences[:sentence],
        narrative.sentences[sentence:],
    )


def query_after(narrative: Narrative, opening: str) -> Query:
    """Put a gap after `opening`, which is the start of the narrative's text."""
    # Sentences keep every character of the text but its white space.
    length, *lengths = (sum(map(len, text.split())) for text in (opening, *narrative.sentences))
    whole = sum(end <= length for end in accumulate(lengths))
    return Query(
        tuple(event for event in narrative.events if event.start < len(opening)),
        tuple(event for event in narrative.events if event.start >= len(opening)),
        sentences_before=narrative.sentences[:whole],
        sentences_after=narrative.sentences[whole:],
    )


def query_without(
    narrative: Narrative, place: int, protagonist: int, *, with_after: bool = True
) -> Query:
    """Hold one event out of the narrative, and with it every word of that event's clause."""
    held = narrative.events[place]
    after = narrative.events[place + 1 :] if with_after else ()
    return Query(
        tuple(without_nouns_of(held, event) for event in narrative.events[:place]),
        tuple(without_nouns_of(held, event) for event in after),
        protagonist,
        narrative.sentences[: held.sentence],
        narrative.sentences[held.sentence + 1 :] if with_after else (),
    )


def without_nouns_of(held: StoryEvent, event: StoryEvent) -> StoryEvent:
    """Turn the nouns that the event took from the held-out clause back into "it".

    In "I baked a cake and ate it", only the first clause says what was eaten.
    """
    if all(argument.source != held.start for _, argument in event.arguments()):
        return event
    return event.map_arguments(
        lambda one: EventArgument("it", one.entity) if one.source == held.start else one
    )
