"""Keeping other languages away from the parts that rest on the English parser and WordNet."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from acquisition.corpus.cleaning import printable
from acquisition.corpus.records import SequenceRecord
from alignment.script.structure import Script
from loomcore.language.languages import ENGLISH, is_english, language_name, language_of
from loomcore.messages.refusal import Refusal
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import StoryRecord

MOST_NAMED = 5

Text = TypeVar("Text", bound=StoryRecord | MappedStory | SequenceRecord | Script)


class NotEnglish(Refusal):
    """A task that needs English was given nothing in it."""


class Foreign(NamedTuple):
    """Something in another language, under the name that messages give it."""

    name: str
    language: str

    def __str__(self) -> str:
        return f"{self.name} is in {language_name(self.language)}"


def foreign_language(text: str, otherwise: str = ENGLISH) -> str | None:
    """The text's language unless that is English. A text too short to tell is in `otherwise`."""
    return None if is_english(language := language_of(text) or otherwise) else language


def refuse_foreign(task: str, name: str, language: str | None) -> None:
    if language and not is_english(language):
        raise NotEnglish(left_out(task, [Foreign(name, language)], ""))


def require_english(task: str, text: StoryRecord | MappedStory | SequenceRecord | Script) -> None:
    name, _, language = _described(text)
    refuse_foreign(task, name, language)


def left_out(task: str, foreign: Sequence[Foreign], result: str = ", so it skips these") -> str:
    """Words the reason, as in 'Mapping needs English: the story "7" is in German.'"""
    more = f", and {len(foreign) - MOST_NAMED:,} more" if len(foreign) > MOST_NAMED else ""
    return f"{task} needs English{result}: {', '.join(map(str, foreign[:MOST_NAMED]))}{more}."


def find_foreign(
    texts: Iterable[Text], languages: Mapping[str, str] | None = None
) -> list[Foreign | None]:
    """For each text, None if it is English.

    One too short to tell has its scenario's language: that in `languages`, or else the commonest.
    """
    described = list(map(_described, texts))
    told = defaultdict[str, Counter[str]](Counter)
    for _, scenario, language in described:
        told[scenario].update([language] if language else [])
    usual = {name: max(x, key=x.__getitem__, default=ENGLISH) for name, x in told.items()}
    usual |= languages or {}
    found = (Foreign(name, language or usual[scenario]) for name, scenario, language in described)
    return [None if is_english(one.language) else one for one in found]


def on_stderr(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def english_only(
    task: str,
    texts: Iterable[Text],
    languages: Mapping[str, str] | None = None,
    tell: Callable[[str], None] = on_stderr,
) -> list[Text]:
    """Keeps the English texts and names the others. If only others were given, it refuses."""
    given = list(texts)
    verdicts = find_foreign(given, languages)
    kept = [text for text, foreign in zip(given, verdicts, strict=True) if not foreign]
    if foreign := list(filter(None, verdicts)):
        if not kept:
            raise NotEnglish(left_out(task, foreign, ""))
        tell(left_out(task, foreign))
    return kept


def _described(
    text: StoryRecord | MappedStory | SequenceRecord | Script,
) -> tuple[str, str, str | None]:
    """Its name in a message, its scenario, and its language if that can be told."""
    if isinstance(text, Script):
        return f'the script of "{text.scenario}"', text.scenario, text.language
    if isinstance(text, SequenceRecord):
        language = language_of(" ".join(step.text for step in text.steps))
        return f'the sequence "{text.id}" of "{text.scenario}"', text.scenario, language
    story = text.story if isinstance(text, MappedStory) else text
    return f'the story "{story.id}"', story.scenario, language_of(story.text)
