"""A model-written script for planting a tree, and stories with one marked mention."""

import re

from alignment.script.structure import Description, Event, Participant, Script
from textmapping.stories.mentions import EventMention, MappedStory, MentionKind
from textmapping.stories.story import StoryRecord

STEPS = {
    "buy": ["Buy a tree", "buy a tree at the nursery."],
    "choose": ["Choose a tree"],
    "drive": ["Drive the truck"],
    "tools": ["Grab a shovel"],
    "dig": ["Dig a hole", "Dig a hole with a shovel", "Use a shovel"],
    "place": ["Put the tree in the hole", "put tree in hole"],
    "fill": ["Add the dirt"],
    "water": ["Water tree"],
    "trim": ["Cut a branch"],
    "hose": ["Turn on the hose"],
    "list": ["Gloves"],
}
NOUNS = ("tree", "nursery", "truck", "shovel", "hole", "dirt", "branch", "hose")


def script(steps=STEPS):
    events = tuple(
        Event(name, name, tuple(Description(str(n), place, text) for n, text in enumerate(texts)))
        for place, (name, texts) in enumerate(steps.items(), start=1)
    )
    participants = tuple(Participant(noun, noun, (noun,)) for noun in NOUNS)
    return Script("planting a tree", events, (), participants=participants)


def story(marked, event):
    """The mention stands in brackets: "I [dug] a hole."."""
    start, end = re.search(r"\[.*\]", marked).span()
    text = marked.replace("[", "").replace("]", "")
    mention = EventMention(start, end - 2, event, MentionKind.SCRIPT)
    return MappedStory(StoryRecord("story", text), "planting a tree", (mention,))
