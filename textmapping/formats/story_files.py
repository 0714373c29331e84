"""Story files for a project: telling them from files of steps, reading them, and their ids."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from acquisition.corpus.cleaning import clean_name
from acquisition.corpus.ids import is_harmless, mark_of
from acquisition.formats.column_roles import NAMES
from acquisition.formats.columns import ColumnRole, read_columns
from acquisition.formats.reading import ReadOptions
from acquisition.formats.variable_columns import VariableCells
from acquisition.formats.variables_table import table_in
from loomcore.files.objects import read_json_values
from loomcore.files.sources import Source
from loomcore.files.tables import column_name
from loomcore.messages.refusal import Place
from textmapping.formats.inscript import FULL_NAMES, InScriptFile
from textmapping.formats.reading import JSON_SUFFIXES, check_story, stories_in
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import StoryRecord

STORY_ELEMENT = re.compile(rb"<story[\s>]")
STEP_KEYS = {
    name
    for role in (ColumnRole.SEQUENCE, ColumnRole.POSITION, ColumnRole.LIST)
    for name in NAMES[role]
}
HEAD_BYTES = 4_096

FRESH_ID = "story_{:03}"
INSCRIPT_ID = re.compile(rf"(?:{'|'.join(FULL_NAMES)})_(?P<number>[0-9]{{3}})")
RELEASED_ID = re.compile(r".+_story_[0-9]{3,}")


@dataclass(frozen=True, slots=True)
class FoundStory:
    """A story that a file holds, checked and ready to be stored."""

    story: StoryRecord
    labelled: MappedStory
    """The story with whatever mentions its file holds."""
    reference: Source | None = None
    aliases: tuple[tuple[str, str], ...] = ()
    """Other pairs of id and text by which a project may know it."""
    variables: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_gold(self) -> bool:
        mentions = (*self.labelled.events, *self.labelled.participants)
        return bool(mentions) and all(mention.confirmed for mention in mentions)


def holds_stories(source: Source, reading: ReadOptions) -> bool:
    if source.suffix == ".xml":
        # Without its zero bytes, UTF-16 reads as ASCII.
        return bool(STORY_ELEMENT.search(source.data[:HEAD_BYTES].replace(b"\0", b"")))
    if source.suffix in JSON_SUFFIXES:
        return reading.stories or (not reading.roles and _rows_are_stories(source))
    return reading.stories and source.suffix in (".txt", ".md")


def read_story_file(source: Source, reading: ReadOptions) -> Iterator[FoundStory]:
    if source.suffix == ".xml":
        file = InScriptFile.read(source)
        labelled, raw = file.mentions(), file.story
        # Our own exports keep the text as it was written in <content>.
        aliases = (raw.name, raw.content), (raw.id, raw.content), (raw.id, raw.text)
        yield FoundStory(_checked(labelled.story, source.place()), labelled, source, aliases)
    else:
        stories = stories_in(source)
        values = _variables_by_line(source, reading)
        for place, labelled in stories:
            own = values.get(place.line, {})
            yield FoundStory(_checked(labelled.story, place), labelled, variables=own)


def _variables_by_line(source: Source, reading: ReadOptions) -> dict[int | None, dict[str, str]]:
    if not (reading.variables and source.suffix in JSON_SUFFIXES):
        return {}
    table, columns = read_columns(table_in(source, ()))
    for column in columns:
        if column.is_called("id"):
            column.role = ColumnRole.SEQUENCE
    reading.mark_variables(columns)
    cells = VariableCells(columns, table.header_place)
    rows = table.cells(cells.indexes) if cells.indexes else ()
    return {place.line: cells.values(row, place) for place, row in rows}


def _rows_are_stories(source: Source) -> bool:
    """Whether the JSON rows are stories. Steps have a sequence or a position, or share an id."""
    lines = [row for *_, row in islice(read_json_values(source), 2) if isinstance(row, dict)]
    rows = [{column_name(key): value for key, value in row.items()} for row in lines]
    if not rows or "text" not in rows[0] or STEP_KEYS.intersection(rows[0]):
        return False
    return len(rows) == 1 or "id" not in rows[0] or rows[0]["id"] != rows[1].get("id")


def _checked(story: StoryRecord, place: Place) -> StoryRecord:
    check_story(story, place)
    scenario = story.scenario.strip() and clean_name(story.scenario, "scenario", place)
    # PostgreSQL can't hold a zero. A space leaves every offset as it is.
    text = story.text.replace("\0", " ")
    return replace(
        story, id=clean_name(story.id, "story's id", place), text=text, scenario=scenario
    )


def naming_words(scenario: str) -> str:
    """The words that a story's id may hold: its scenario's, and InScript's names."""
    return " ".join([scenario, *FULL_NAMES])


def is_harmless_story_id(story_id: str, scenario: str) -> bool:
    return is_harmless(story_id, naming_words(scenario))


def release_story_ids(slug: str, ids: Iterable[str]) -> dict[str, str]:
    """Numbers a scenario's stories, which come in the order in which they were added."""
    return {
        name: name if INSCRIPT_ID.fullmatch(name) else f"{mark_of(name)}{slug}_story_{number:03}"
        for number, name in enumerate(ids, start=1)
    }


def id_attribute(story_id: str) -> str:
    """The id that a release puts in the XML. For InScript's stories that is only the number."""
    found = INSCRIPT_ID.fullmatch(story_id)
    return found["number"] if found else story_id
