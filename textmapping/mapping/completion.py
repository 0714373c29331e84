"""Making whole lessons of stories in which only some mentions are confirmed.

People confirm what is odd or wrong first. Learnt alone, that would crowd out the script.
"""

from collections.abc import Callable, Collection, Sequence

from alignment.script.structure import Script
from textmapping.mapping.views import Labelled, ViewedStory, Viewer
from textmapping.stories.mentions import Mention, MentionKind
from textmapping.stories.story import StoryRecord

MIN_TYPES_OF_OWN_INVENTORY = 3


def has_own_names(labelled: Sequence[Labelled], known: Collection[str]) -> bool:
    """Whether the stories follow another inventory of types, as InScript's do."""
    used = [one.type for _, labels in labelled for one in labels.values() if one.type]
    foreign = [name for name in used if name not in known]
    return len(set(foreign)) >= MIN_TYPES_OF_OWN_INVENTORY and 2 * len(foreign) > len(used)


def with_guesses(
    labelled: Sequence[Labelled],
    heads: Callable[[ViewedStory], Sequence[object]],
    guess: Callable[[ViewedStory], Sequence[Mention]],
) -> list[Labelled]:
    """In a story with some labels, each head without one takes the guess."""
    return [
        (story, dict(enumerate(guess(story))) | dict(labels))
        if 0 < len(labels) < len(heads(story))
        else (story, labels)
        for story, labels in labelled
    ]


def noun_lessons(script: Script, viewer: Viewer) -> list[Labelled]:
    """A sentence for each of the script's nouns, so that no participant is forgotten."""
    nouns = [(noun, one.id) for one in script.participants for noun in one.nouns]
    stories = viewer.view_steps(StoryRecord("", f"I see the {noun}.") for noun, _ in nouns)
    return [
        (story, {len(story.phrases) - 1: Mention(0, 0, name, MentionKind.SCRIPT)})
        for story, (_, name) in zip(stories, nouns, strict=True)
        if len(story.phrases) > 1
    ]
