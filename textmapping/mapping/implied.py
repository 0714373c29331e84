"""The events that a story leaves unsaid, though the script implies them."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from alignment.script.structure import Script
from loomcore.language.arrays import Floats, floats
from textmapping.mapping.order import EventOrder
from textmapping.stories.mentions import EventMention, ImpliedEvent
from textmapping.stories.story import ParsedStory

MIN_PROBABILITY = 0.25
WEIGHT_IF_LACKING = 0.6
"""A sequence counts this much less for each told event that it lacks."""
WEIGHT_OF_ALTERNATIVE = 0.2


class ImpliedEventFinder:
    """Finds implied events. One is as likely as its share of the sequences like the story."""

    def __init__(self, script: Script, types: Sequence[str], order: EventOrder) -> None:
        self._types, self._order, self._alternatives = list(types), order, script.alternatives
        held = defaultdict[str, set[str]](set)
        for event in script.events:
            for step in event.descriptions:
                held[step.sequence] |= {event.id, step.also or event.id}
        self._holds = floats([[name in held[one] for name in types] for one in sorted(held)])

    def implied(
        self, story: ParsedStory, mentions: Sequence[EventMention]
    ) -> tuple[ImpliedEvent, ...]:
        """The implied events in the order of their places. A story with no event implies none."""
        told = [one for one in mentions if one.type in self._types]
        names = {str(one.type) for one in told}
        if not told or not len(self._holds):
            return ()
        found = [
            ImpliedEvent(name, self._place(story, told, index), round(probability, 3))
            for index, (name, probability) in enumerate(self.probabilities(names).items())
            if name not in names and probability >= MIN_PROBABILITY
        ]
        return tuple(sorted(found, key=lambda event: event.offset))

    def probabilities(self, told: Collection[str]) -> dict[str, float]:
        lacking = (1 - self._holds) @ floats([name in told for name in self._types])
        weights = WEIGHT_IF_LACKING ** (lacking - lacking.min())
        usual = (self._holds.sum(axis=0) + 0.5) / (len(self._holds) + 1)
        likely = (weights @ self._holds + usual) / (weights.sum() + 1)
        chosen = (group for group in self._alternatives if any(name in told for name in group))
        passed_over = {name for group in chosen for name in group}
        return {
            name: share * (WEIGHT_OF_ALTERNATIVE if name in passed_over else 1)
            for name, share in zip(self._types, likely.tolist(), strict=True)
        }

    def _place(self, story: ParsedStory, told: Sequence[EventMention], event: int) -> int:
        """The gap between two mentions that agrees best with the order, at a sentence's edge."""
        rows = [self._types.index(str(one.type)) for one in told]
        comes_first: Floats = self._order.before[rows, event] - 0.5
        gap = int(np.cumsum([0, *comes_first * [one.confidence for one in told]]).argmax())
        sentences = [story.tokens_in(one.start, one.end)[0].sentence for one in told]
        if gap == len(told):
            return story.sentences[sentences[-1]].end
        is_inside = gap > 0 and sentences[gap - 1] == sentences[gap]
        return told[gap].start if is_inside else story.sentences[sentences[gap]].start
