"""Linking an InScript file's labels to the project's script, which has events of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from textmapping.corrections.mention_types import MentionTypes
from textmapping.corrections.statements import AnyMention, clashing, span_of, with_events
from textmapping.stories.mentions import Layer, MappedStory, Mention, TypeScore

CANDIDATES = 5
# An event scores this at a mention where the mapper doesn't rank it.
FLOOR = 0.02


class Linker:
    """Learns from references and their automatic mappings which event each name tends to be."""

    def __init__(
        self, types: MentionTypes, sample: Iterable[tuple[MappedStory, MappedStory]]
    ) -> None:
        self._types = types
        self._votes = defaultdict[str, Counter[str]](Counter)
        for reference, automatic in sample:
            for mention in reference.events:
                if mention.type:
                    self._votes[mention.type].update(
                        dict(_candidates(mention, "events", automatic))
                    )

    def linked(self, reference: MappedStory, automatic: MappedStory) -> MappedStory:
        """The reference's spans, classes and chains stay, and so does each type of the script.

        Any other event becomes the script's likeliest, unconfirmed. Participants keep their names.
        """
        events = tuple(self._linked(one, "events", automatic) for one in reference.events)
        participants = (self._linked(x, "participants", automatic) for x in reference.participants)
        return with_events(replace(automatic, participants=tuple(participants)), events)

    def _linked(self, mention: AnyMention, layer: Layer, automatic: MappedStory) -> AnyMention:
        candidates = _candidates(mention, layer, automatic)
        if same := self._types.named(layer, mention.type):
            return replace(mention, type=same, candidates=candidates)
        if layer == "events" and mention.type and (ranked := self._rank(mention.type, candidates)):
            best, score = ranked[0]
            return replace(mention, type=best, confidence=score, candidates=ranked, confirmed=False)
        return replace(mention, candidates=candidates)

    def _rank(self, name: str, candidates: tuple[TypeScore, ...]) -> tuple[TypeScore, ...]:
        """Ranks the events for a mention. The name's votes count twice, since a person gave it."""
        own, votes = dict(candidates), self._votes.get(name, Counter())
        weights = {x: (own.get(x, 0) + FLOOR) * (votes[x] + FLOOR) ** 2 for x in [*own, *votes]}
        total = sum(weights.values())
        best = sorted(weights, key=lambda event: -weights[event])[:CANDIDATES]
        return tuple(TypeScore(event, round(weights[event] / total, 3)) for event in best)


def _candidates(mention: Mention, layer: Layer, automatic: MappedStory) -> tuple[TypeScore, ...]:
    found = clashing(automatic.mentions(layer), layer, span_of(mention))
    return found[0].candidates if found else ()
