"""Reading stories from text files, JSON Lines and InScript, in folders and archives too."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path, PurePath

from acquisition.corpus.cleaning import MAX_STORY_LENGTH, clean_name
from loomcore.files.sources import Source, read_sources
from loomcore.files.text import decode
from loomcore.messages.refusal import Place
from textmapping.formats.inscript import InScriptFile
from textmapping.formats.mentions_jsonl import read_lines
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import StoryRecord

SUFFIXES = (".txt", ".jsonl", ".ndjson", ".xml")
"""The files that are read from a folder or archive. A .json file there is likelier a script."""
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")

Paths = Iterable[str | PathLike[str]]


def read_stories(paths: Paths) -> list[StoryRecord]:
    return [mapped.story for mapped in read_labelled_stories(paths)]


def read_labelled_stories(paths: Paths) -> list[MappedStory]:
    """The stories with whatever mentions their files hold."""
    return parse_story_files(read_sources(map(Path, paths), SUFFIXES))


def parse_story_files(sources: Iterable[Source]) -> list[MappedStory]:
    """Reads and checks the stories of these files. A story that is given twice counts once."""
    found: dict[str, tuple[Place, MappedStory]] = {}
    for place, mapped in (entry for source in sources for entry in stories_in(source)):
        check_story(mapped.story, place)
        first_place, first = found.setdefault(mapped.story.id, (place, mapped))
        if first.story.text.strip() != mapped.story.text.strip():
            raise place.refusal(
                f'Another story has the id "{mapped.story.id}" ({first_place}). Give each its own.'
            )
        if mapped.events and not first.events:
            found[mapped.story.id] = place, mapped
    return [mapped for _, mapped in found.values()]


def check_story(story: StoryRecord, place: Place) -> None:
    clean_name(story.id, "story's id", place)
    if not story.text.strip():
        raise place.refusal("The story is empty. Fill it in, or leave it out.")
    if len(story.text) > MAX_STORY_LENGTH:
        raise place.refusal(
            f"The story has {len(story.text):,} characters, and the limit is "
            f"{MAX_STORY_LENGTH:,}. Give each story a file, or a line of JSON Lines, of its own."
        )
    if HALF_CHARACTER.search(story.text):
        raise place.refusal("The story holds half of an emoji or another character. Remove it.")


def stories_in(source: Source) -> list[tuple[Place, MappedStory]]:
    if source.suffix == ".xml":
        return [(source.place(), InScriptFile.read(source).mentions())]
    if source.suffix in (".txt", ".md"):
        story = StoryRecord(PurePath(source.name).stem, decode(source))
        return [(source.place(), MappedStory(story, None))]
    if source.suffix not in JSON_SUFFIXES:
        raise source.place().refusal(
            f"Stories are read from {', '.join(SUFFIXES)} files, and from folders or zip archives "
            "of them. Save it as one of these."
        )
    if not (stories := list(read_lines(source))):
        raise source.place().refusal("The file holds no story. Check that it was saved whole.")
    return stories
