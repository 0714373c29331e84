"""The scenarios with labelled stories, and mappers whose parameters have not seen their own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from alignment.formats.script_reading import read_script
from alignment.script.structure import Script
from benchmarks.corpora import DESCRIPT_GOLD
from benchmarks.mapping_fitting import ScenarioTrials, fit_parameters, run_trials
from loomcore.language.encoder import load_encoder
from textmapping.formats.reading import read_labelled_stories
from textmapping.mapping.labels import LabelledStories, encode_labelled
from textmapping.mapping.mapper import Mapper
from textmapping.mapping.parameters import Parameters
from textmapping.mapping.story_encoder import EncodedStory, StoryEncoder
from textmapping.stories.mentions import MappedStory

NO_LESSON = LabelledStories()


@dataclass(eq=False)
class StoryCase:
    folder: Path
    encoder: StoryEncoder
    everyone: Sequence["StoryCase"]

    @cached_property
    def script(self) -> Script:
        return read_script(self.folder / "script.json")

    @cached_property
    def lesson(self) -> LabelledStories:
        return encode_labelled(read_labelled_stories([self.folder / "train"]), self.encoder)

    @cached_property
    def gold(self) -> list[MappedStory]:
        return read_labelled_stories([self.folder / "test"])

    @cached_property
    def stories(self) -> list[EncodedStory]:
        return list(self.encoder.encode_stories(one.story for one in self.gold))

    @cached_property
    def practice(self) -> ScenarioTrials:
        return run_trials(self.script, self.lesson, self.encoder)

    @cached_property
    def parameters(self) -> Parameters:
        return fit_parameters([other.practice for other in self.everyone if other is not self])

    @cached_property
    def mapped(self) -> list[MappedStory]:
        """The test stories, mapped with the script alone."""
        return self.map(self.script)

    def mapper(self, script: Script, lesson: LabelledStories = NO_LESSON) -> Mapper:
        return Mapper(script, self.encoder, lesson, entailment=False, parameters=self.parameters)

    def map(self, script: Script, lesson: LabelledStories = NO_LESSON) -> list[MappedStory]:
        return list(map(self.mapper(script, lesson).map_encoded, self.stories))


def scenarios(corpora: Path) -> list[StoryCase]:
    encoder, found = StoryEncoder(load_encoder()), list[StoryCase]()
    found += [StoryCase(corpora / "bench" / name, encoder, found) for name in DESCRIPT_GOLD]
    return found
