"""The story cloze test (Mostafazadeh et al. 2016): which of two sentences ends a story."""

from dataclasses import dataclass
from pathlib import Path

from loomcore.files.sources import read_source
from loomcore.files.tables import read_table
from loomcore.messages.progress import Progress, no_progress
from prediction.chains.events import Narrative, StoryEvent, chains_of
from prediction.chains.extraction import narratives_from_stories
from prediction.chains.gaps import Query, query_after
from textmapping.formats.reading import check_story
from textmapping.stories.english import english_only
from textmapping.stories.story import StoryRecord

OPENING = tuple(f"inputsentence{number}" for number in range(1, 5))
ENDINGS = "randomfifthsentencequiz1", "randomfifthsentencequiz2"
ANSWER = "answerrightending"


@dataclass(frozen=True)
class Ending:
    query: Query
    events: tuple[StoryEvent, ...]
    sentence: str


def read_story_cloze(path: Path) -> list[tuple[str, str, str]]:
    """Read each story's opening, its right ending and its wrong one."""
    columns = *OPENING, *ENDINGS, ANSWER
    table = read_table(read_source(path), columns)
    table.require(*columns)
    found = {}
    for place, (*opening, first, second, answer) in table.cells(
        [table.columns.index(name) for name in columns]
    ):
        if (answer := answer.removesuffix(".0")) not in ("1", "2"):  # pandas writes 1.0.
            raise place.refusal(f'The right ending is "{answer}". Write 1 or 2.')
        for text in (" ".join(opening), first, second):
            check_story(StoryRecord("story", text), place)
        right, wrong = (first, second) if answer == "1" else (second, first)
        told = " ".join(opening), right, wrong
        found[StoryRecord(str(place), " ".join(told))] = told
    if not found:
        raise table.header_place.refusal("No story follows the header.")
    return [found[story] for story in english_only("The story cloze test", found)]


def parse_endings(
    rows: list[tuple[str, str, str]], progress: Progress = no_progress
) -> list[tuple[Ending, Ending]]:
    """Parse each ending together with its opening, so that its pronouns are resolved."""
    pairs = [(opening, ending) for opening, *endings in rows for ending in endings]
    narratives = narratives_from_stories(StoryRecord("", "\n\n".join(pair)) for pair in pairs)
    endings: list[Ending] = []
    for (opening, sentence), narrative in zip(pairs, narratives, strict=True):
        progress(len(endings) / len(pairs), "Reading the story cloze test")
        endings.append(_ending(narrative, opening, sentence))
    return list(zip(endings[::2], endings[1::2], strict=True))


def _ending(narrative: Narrative, opening: str, sentence: str) -> Ending:
    told = query_after(narrative, opening)
    protagonist = next((chain.entity for chain in chains_of(told.before)), 0)
    return Ending(Query(told.before, (), protagonist, told.sentences_before), told.after, sentence)
