"""Which ids of stories a project keeps, and what a release calls each story."""

import re
from collections.abc import Iterable

from acquisition.corpus.ids import is_harmless, mark_of
from textmapping.formats.inscript_file import FULL_NAMES

FRESH_ID = "story_{:03}"
INSCRIPT_ID = re.compile(rf"(?:{'|'.join(FULL_NAMES)})_(?P<number>[0-9]{{3}})")
RELEASED_ID = re.compile(r".+_story_[0-9]{3,}")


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
