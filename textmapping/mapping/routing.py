"""Picking the script that a story is about, and mapping stories of several scenarios."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from acquisition.corpus.cleaning import name_key
from alignment.script.structure import Script
from loomcore.language.arrays import Floats, floats, unit
from loomcore.language.encoder import Encoder
from loomcore.language.languages import ENGLISH, is_english
from loomcore.messages.refusal import Refusal
from textmapping.mapping.labels import encode_labelled
from textmapping.mapping.mapper import TASK, Mapper, with_unmapped
from textmapping.mapping.story_encoder import EncodedStory, StoryEncoder
from textmapping.stories.english import (
    english_only,
)
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import StoryRecord

GOOD_FIT = 0.5
MIN_FIT = 0.4
MIN_LEAD = 0.15
"""A fit that is less than good must lead the next by this much."""
MAX_STEPS = 120


class ScriptFit(NamedTuple):
    script: Script
    score: float
    """The story's mean likeness to the scenario's name and to the centre of its steps."""


class ScriptChooser:
    def __init__(self, scripts: Sequence[Script], encoder: StoryEncoder) -> None:
        self._scripts = scripts
        self._profiles = floats([_profile(script, encoder) for script in scripts])

    def ranked(self, story: EncodedStory) -> list[ScriptFit]:
        """Says how well each script fits the story, best first. A story with no verb fits none."""
        if not story.clauses:
            return []
        scores = self._profiles @ unit(story.views["sentence"].mean(axis=0))
        return sorted(map(ScriptFit, self._scripts, scores.tolist()), key=lambda fit: -fit.score)

    def choose(self, story: EncodedStory) -> Script | None:
        return convincing(self.ranked(story))


def convincing(ranked: Sequence[ScriptFit]) -> Script | None:
    """The best script if it fits well, or fits fairly and clearly leads the next."""
    best, second, *_ = [*(fit.score for fit in ranked), 0.0, 0.0]
    return ranked[0].script if best >= min(GOOD_FIT, max(MIN_FIT, second + MIN_LEAD)) else None


class Router:
    """Maps each story to the script of the scenario that it names, or else to the one that fits.

    Labelled stories are routed alike. A script's mapper is built when a story first needs it.
    """

    def __init__(
        self,
        scripts: Sequence[Script],
        encoder: Encoder,
        labelled: Sequence[MappedStory] = (),
        *,
        entailment: bool = True,
    ) -> None:
        self._scripts = {name_key(x.scenario): x for x in english_only(TASK, scripts)}
        self._languages = {name_key(script.scenario): script.language for script in scripts}
        for name, count in Counter(name_key(script.scenario) for script in scripts).items():
            if count > 1:
                raise Refusal(f'{count} scripts are of the scenario "{name}". Give only one.')
        self._encoder, self._with_entailment = StoryEncoder(encoder), entailment
        self._labelled = encode_labelled(labelled, self._encoder)
        self._scripts_of_labelled = [self.script_of(story) for story, _ in self._labelled.clauses]
        self.mappers: dict[str, Mapper] = {}
        """Those that a story has needed, by their scripts' scenarios."""

    def map(self, story: StoryRecord) -> MappedStory:
        return next(self.map_all([story]))

    def map_all(self, stories: Iterable[StoryRecord]) -> Iterator[MappedStory]:
        """Maps the stories in the order given. One that fits no script gets no mentions.

        Nor does one in another language, or one that names the scenario of a script in another.
        """
        given = list(stories)
        named = {x.scenario: self._languages.get(name_key(x.scenario), ENGLISH) for x in given}
        english = english_only(TASK, given, named)
        chosen = [story for story in english if is_english(named[story.scenario])]
        return with_unmapped(given, chosen, self._routed(chosen))

    def _routed(self, stories: Iterable[StoryRecord]) -> Iterator[MappedStory]:
        for story in self._encoder.encode_stories(stories):
            if script := self.script_of(story):
                yield self._mapper(script).map_encoded(story)
            else:
                yield MappedStory(story.parse.story, None, parse=story.parse)

    def script_of(self, story: EncodedStory) -> Script | None:
        named = self._scripts.get(name_key(story.parse.story.scenario))
        return named or self._chooser.choose(story)

    @cached_property
    def _chooser(self) -> ScriptChooser:
        return ScriptChooser(list(self._scripts.values()), self._encoder)

    def _mapper(self, script: Script) -> Mapper:
        if script.scenario not in self.mappers:
            numbers = [n for n, other in enumerate(self._scripts_of_labelled) if other is script]
            own = self._labelled.only(numbers)
            mapper = Mapper(script, self._encoder, own, entailment=self._with_entailment)
            self.mappers[script.scenario] = mapper
        return self.mappers[script.scenario]


def _profile(script: Script, encoder: StoryEncoder) -> Floats:
    steps = sorted(step.text.lower() for step, _ in script.placements()) or [script.scenario]
    vectors = encoder.word_encoder.encode([script.scenario, *steps[:: len(steps) // MAX_STEPS + 1]])
    return floats(np.add(vectors[0], unit(vectors[1:].mean(axis=0))) / 2)
