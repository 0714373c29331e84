"""Recognising the model-written sample in a project. It has no mark, so its text tells."""

from functools import cache
from pathlib import Path

from acquisition.corpus.identity import steps_digest
from acquisition.formats.reading import read_corpus
from acquisition.models import Sequence, Story
from scriptloom.exports.selection import Selection
from textmapping.formats.reading import read_stories

SAMPLE = Path(__file__).parent.parent / "sample"


def count_sample(selection: Selection) -> dict[str, int]:
    """How many of its sequences and stories are the sample's."""
    sequences = selection.sequences.filter(origin=Sequence.Origin.IMPORT)
    stories = selection.stories.filter(origin=Story.Origin.IMPORT)
    digests, texts = _sample()
    letters = map(_without_spaces, stories.values_list("text", flat=True).iterator())
    return {
        "sequence": sequences.filter(digest__in=digests).count(),
        "story": sum(text in texts for text in letters),
    }


@cache
def _sample() -> tuple[list[str], set[str]]:
    return (
        [steps_digest(one.steps) for one in read_corpus([SAMPLE / "steps.csv"]).sequences],
        {_without_spaces(one.text) for one in read_stories([SAMPLE / "stories.jsonl"])},
    )


def _without_spaces(text: str) -> str:
    """InScript's format puts spaces between all tokens."""
    return "".join(text.split())
