"""Reading the narratives of any mix of story files and steps files."""

from collections.abc import Iterable, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path

from acquisition.corpus.records import SequenceRecord
from acquisition.formats import reading as steps
from loomcore.files.sources import Source, read_sources
from loomcore.messages.progress import Progress, no_progress
from loomcore.messages.refusal import Refusal
from prediction.chains.events import Narrative
from prediction.chains.extraction import narratives_from_sequences, narratives_from_stories
from textmapping.formats import reading as stories
from textmapping.formats.story_files import holds_stories
from textmapping.stories.english import english_only
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import StoryRecord

SUFFIXES = (*stories.SUFFIXES, *steps.SUFFIXES)


def read_narratives(
    paths: Iterable[str | PathLike[str]], progress: Progress = no_progress
) -> list[Narrative]:
    """Read files, folders and zip archives. A .txt file is one story."""
    story_files: list[Source] = []
    step_files: list[Source] = []
    for source in read_sources(map(Path, paths), SUFFIXES):
        (story_files if _holds_stories(source) else step_files).append(source)
    found = stories.parse_story_files(story_files) if story_files else []
    scenarios = steps.parse_corpus(step_files, steps.ReadOptions()).scenarios if step_files else []
    return to_narratives(found, [x for one in scenarios for x in one.sequences], progress)


def to_narratives(
    stories: Sequence[StoryRecord | MappedStory],
    sequences: Sequence[SequenceRecord] = (),
    progress: Progress = no_progress,
) -> list[Narrative]:
    texts: list[StoryRecord | MappedStory | SequenceRecord] = [*stories, *sequences]
    texts = english_only("Reading events", texts)
    stories = [one for one in texts if not isinstance(one, SequenceRecord)]
    sequences = [one for one in texts if isinstance(one, SequenceRecord)]
    if not (total := len(texts)):
        raise Refusal("There is no story and no sequence to read.")
    found: list[Narrative] = []
    for narrative in chain(narratives_from_stories(stories), narratives_from_sequences(sequences)):
        progress(len(found) / total, "Reading events")
        found.append(narrative)
    return found


def _holds_stories(source: Source) -> bool:
    return source.suffix == ".txt" or holds_stories(source, steps.ReadOptions())
