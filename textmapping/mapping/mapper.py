"""Mapping stories to one script."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from operator import attrgetter

from alignment.script.structure import Script
from loomcore.language.arrays import one_thread
from loomcore.language.encoder import Encoder
from loomcore.language.languages import ENGLISH
from loomcore.messages.refusal import Refusal
from textmapping.entailment.annotator import Annotator
from textmapping.mapping import labels
from textmapping.mapping.events import Stages, event_mentions
from textmapping.mapping.implied import ImpliedEventFinder
from textmapping.mapping.knowledge import (
    Knowledge,
    ScriptKnowledge,
    StoryKnowledge,
    event_inventory,
)
from textmapping.mapping.labels import LabelledStories
from textmapping.mapping.parameters import Parameters, shipped_parameters
from textmapping.mapping.participants import NounMatcher, RoleRanker, Typer, participant_mentions
from textmapping.mapping.story_encoder import EncodedStory, StoryEncoder
from textmapping.stories.english import english_only, require_english
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import StoryRecord

TASK = "Mapping"


class Mapper:
    """Links the mentions of stories to a script. Build it once, and use it from one thread.

    The confirmed mentions of `labelled` stories improve it, and may add types of their own.
    """

    def __init__(
        self,
        script: Script,
        encoder: Encoder,
        labelled: Sequence[MappedStory] | LabelledStories = (),
        *,
        entailment: bool = True,
        parameters: Parameters | None = None,
    ) -> None:
        if not script.events:
            raise Refusal(f'The script of "{script.scenario}" has no event to map stories to.')
        require_english(TASK, script)
        self.script = script
        self._encoder = encoder if isinstance(encoder, StoryEncoder) else StoryEncoder(encoder)
        self.with_entailment = entailment
        if not isinstance(labelled, LabelledStories):
            labelled = labels.encode_labelled(labelled, self._encoder)
        parameters = parameters or shipped_parameters()
        self.events = event_inventory(script, labelled.clauses)
        with one_thread():
            self._knowledge, self._stages = self._learn_events(labelled, parameters)
            self._typer = self._learn_participants(labelled, parameters)
        self._implier = ImpliedEventFinder(script, self._knowledge.types, self._knowledge.order)

    @cached_property
    def annotator(self) -> Annotator:
        return Annotator(self.script, self._encoder)

    def map(self, story: StoryRecord) -> MappedStory:
        return next(self.map_all([story]))

    def map_all(self, stories: Iterable[StoryRecord]) -> Iterator[MappedStory]:
        """Maps the stories in the order given. No story's result depends on the others.

        One in another language is named on standard error, and gets no scenario and no mentions.
        """
        given = list(stories)
        english = english_only(TASK, given, dict.fromkeys((x.scenario for x in given), ENGLISH))
        mapped = map(self.map_encoded, self._encoder.encode_stories(english))
        return with_unmapped(given, english, mapped)

    def map_encoded(self, story: EncodedStory) -> MappedStory:
        with one_thread():
            events = event_mentions(story, self._knowledge, self._stages)
            participants = participant_mentions(story, self._typer)
        parse, scenario = story.parse, self.script.scenario
        implied = self._implier.implied(parse, events)
        mapped = MappedStory(parse.story, scenario, events, participants, implied, parse)
        return self.annotator.annotate(mapped) if self.with_entailment else mapped

    def _learn_events(
        self, training: LabelledStories, parameters: Parameters
    ) -> tuple[Knowledge, Stages]:
        given = ScriptKnowledge(self.script, self.events, self._encoder)
        if not labels.types_used(training.clauses):
            return given, parameters.with_script
        guess = partial(event_mentions, knowledge=given, stages=parameters.with_script)
        labelled = labels.with_guesses(training.clauses, attrgetter("clauses"), guess)
        return StoryKnowledge(given, labelled), parameters.with_stories

    def _learn_participants(self, training: LabelledStories, parameters: Parameters) -> Typer:
        matcher, labelled = NounMatcher(self.script, self._encoder), training.phrases
        if not labels.types_used(labelled):
            return matcher
        if not labels.has_own_names(labelled, list(filter(None, matcher.choices))):
            guess = partial(participant_mentions, typer=matcher)
            completed = labels.with_guesses(labelled, attrgetter("phrases"), guess)
            labelled = [*completed, *labels.noun_examples(self.script, self._encoder)]
        return RoleRanker(labelled, self._encoder, parameters.participants)


def with_unmapped(
    given: Iterable[StoryRecord], chosen: Iterable[StoryRecord], mapped: Iterator[MappedStory]
) -> Iterator[MappedStory]:
    """Puts the stories that weren't chosen back in their places among the `mapped` ones."""
    wanted = set(chosen)
    return (next(mapped) if story in wanted else MappedStory(story, None) for story in given)
