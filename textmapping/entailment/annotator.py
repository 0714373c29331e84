"""Giving the event mentions of mapped stories their entailment labels."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from statistics import fmean

from alignment.script.structure import Event, Script
from loomcore.language.encoder import Encoder, load_encoder
from loomcore.messages.refusal import Refusal, unknown
from textmapping.entailment.evidence import Entailment, WordPair
from textmapping.entailment.frames import Frame, FrameReader, frame_of, frame_reader
from textmapping.entailment.labels import DISTANCE, WordLabel
from textmapping.entailment.lexicon import WordLikeness, wordnet_lock
from textmapping.entailment.nouns import align, noun_pairs
from textmapping.entailment.patterns import Pattern, fold, read_steps
from textmapping.entailment.script_nouns import ScriptNouns
from textmapping.entailment.verbs import is_incorporated, same_verb, verb_relation
from textmapping.stories.english import require_english
from textmapping.stories.mentions import EventMention, MappedStory

TASK = "Entailment"
FIT_OF_ALIGNED = 0.1
FIT_OF_LABEL = {
    WordLabel.INFERENCE: 0.0,
    WordLabel.ADDITIONAL: 0.0,
    WordLabel.MISSING: -0.1,
    WordLabel.NO_MATCH: -0.2,
}
FIT_OF_SUPPORT = 0.04


class Annotator:
    """Labels event mentions against the patterns of a script's steps.

    Build it once for a script, since that parses the steps. Threads take turns in it.
    """

    @wordnet_lock()
    def __init__(self, script: Script, encoder: Encoder | None = None) -> None:
        require_english(TASK, script)
        steps = read_steps(text for event in script.events for text in _texts(event))
        self._steps = {one.id: [steps[text] for text in _texts(one)] for one in script.events}
        frames = {event: list(chain(*self._steps[event])) for event in self._steps}
        self._likeness = WordLikeness(encoder or load_encoder())
        self._script_nouns = ScriptNouns(script, list(chain(*frames.values())), self._likeness)
        self._patterns = {event: fold(frames[event], self._script_nouns) for event in frames}
        self.events = frozenset(frames)

    @wordnet_lock()
    def annotate(self, mapped: MappedStory) -> MappedStory:
        """Gives each mention of one of the script's events the labels of its closest pattern.

        Other mentions get none. Labels that a person confirmed for the same event are kept.
        """
        require_english(TASK, mapped)
        reader = frame_reader(mapped)
        events = tuple(self._annotated(reader, mention) for mention in mapped.events)
        return replace(mapped, events=events, parse=reader.story)

    def patterns(self, event: str) -> tuple[Pattern, ...]:
        """The event's patterns, those of the most steps first."""
        if event not in self._patterns:
            raise unknown("event", event, self._patterns)
        return self._patterns[event]

    @wordnet_lock()
    def ranked(self, mapped: MappedStory, mention: EventMention) -> list[Entailment]:
        """The mention labelled against each pattern of its event, closest first."""
        event, frame = _event(mention), frame_of(frame_reader(mapped), mention)
        return self._rank(frame, event, self.patterns(event))

    @wordnet_lock()
    def label(self, mapped: MappedStory, mention: EventMention, pattern: str) -> Entailment:
        """The mention labelled against the pattern of its event that has this key."""
        event = _event(mention)
        patterns = {one.key: one for one in self.patterns(event)}
        if pattern not in patterns:
            raise unknown("pattern", pattern, patterns)
        return self._compare(frame_of(frame_reader(mapped), mention), event, patterns[pattern])

    @wordnet_lock()
    def identity_with_one_step(self, reader: FrameReader, mention: EventMention) -> float:
        """The share of the event's steps that would each alone give the verb the label identity."""
        event, frame = _event(mention), frame_of(reader, mention)

        def is_identical(step: Frame) -> bool:
            (pattern,) = fold([step], self._script_nouns)
            return self._compare(frame, event, pattern).verb.label == WordLabel.IDENTITY

        return fmean(
            any(is_identical(one) for one in step if one.predicate == frame.predicate)
            for step in self._steps[event]
        )

    def _annotated(self, reader: FrameReader, mention: EventMention) -> EventMention:
        before = mention.entailment or {}
        if before.get("confirmed") and before.get("event") == mention.type:
            return mention
        if mention.type is None or mention.type not in self._patterns:
            return replace(mention, entailment=None)
        closest = self._closest(frame_of(reader, mention), mention.type)
        return replace(mention, entailment=closest.to_json())

    def _closest(self, frame: Frame, event: str) -> Entailment:
        patterns = self._patterns[event]
        if not patterns:
            words = frame.predicate, None, _span(frame)
            verb = WordPair(WordLabel.NO_MATCH, *words, reason="no step has a verb")
            return Entailment(event, None, "", (verb,))
        same = [pattern for pattern in patterns if same_verb(frame, pattern)]
        return self._rank(frame, event, same or patterns)[0]

    def _rank(self, frame: Frame, event: str, patterns: Iterable[Pattern]) -> list[Entailment]:
        """Sorts the patterns' entailments by the verb's label, then by fit, then by support."""

        def distance(pattern: Pattern, found: Entailment) -> tuple[bool, int, float]:
            is_other = not same_verb(frame, pattern)
            return is_other, DISTANCE[found.verb.label], -self._fit(frame, pattern, found)

        compared = [(pattern, self._compare(frame, event, pattern)) for pattern in patterns]
        return [found for _, found in sorted(compared, key=lambda pair: distance(*pair))]

    def _fit(self, frame: Frame, pattern: Pattern, found: Entailment) -> float:
        if same_verb(frame, pattern):
            return 1.0
        return (
            self._likeness(frame.predicate, pattern.predicate)
            + sum(FIT_OF_LABEL.get(pair.label, FIT_OF_ALIGNED) for pair in found.participants)
            + FIT_OF_SUPPORT * math.log(pattern.support)
        )

    def _compare(self, frame: Frame, event: str, pattern: Pattern) -> Entailment:
        links = align(frame, pattern, self._script_nouns)
        label, path, reason = verb_relation(frame, pattern, links, self._likeness)
        verb = WordPair(label, frame.predicate, pattern.predicate, _span(frame), None, path, reason)
        nouns = list(noun_pairs(frame, pattern, links, self._script_nouns))
        if label == WordLabel.INCORPORATION:
            nouns = [pair for pair in nouns if not is_incorporated(pair, frame, pattern)]
        return Entailment(event, pattern.key, pattern.outline, (verb, *nouns))


def _texts(event: Event) -> list[str]:
    return [step.text for step in event.descriptions] or [event.label]


def _event(mention: EventMention) -> str:
    if mention.type is None:
        raise Refusal("The mention is no event of the script. Give it a type first.")
    return mention.type


def _span(frame: Frame) -> tuple[int, int]:
    return frame.token.start, frame.token.end
