"""A stand-in for a chat model that reads the two prompts, and says what a test tells it to."""

import re
from collections import defaultdict

from tests.support.chat import data_of, reply_to

NO_EVENT = ""


class Model:
    """`merges` and `moves` give a new name to a wording's group, or to the wording alone."""

    def __init__(self, merges=None, moves=None, tracks=(), participants=(), scenes=()):
        self.merges, self.moves = merges or {}, moves or {}
        self.tracks, self.participants, self.scenes = tracks, participants, scenes
        self._names = {}

    def __call__(self, prompt):
        fields = self.regroup if '"no_event"' in prompt else self.check
        return reply_to(prompt, **fields(data_of(prompt)))

    def regroup(self, data):
        events = defaultdict(lambda: {"groups": [], "lines": []})
        for letter, lines in groups_in(data).items():
            name = NO_EVENT
            if letter:
                names = (self.merges[text] for text in lines if text in self.merges)
                events[name := next(names, next(iter(lines)))]["groups"].append(letter)
            self._names |= dict.fromkeys(lines, name)
            for text in lines.keys() & self.moves.keys():
                events[self.moves[text]]["lines"].append(lines[text])
        return {
            "no_event": events.pop(NO_EVENT, {}),
            "events": [{"name": name[:80]} | members for name, members in events.items()],
            "tracks": self.tracks,
        }

    def check(self, data):
        """It stays with its first view, and without one takes the later letter."""
        names = self._names | self.moves
        _, events, steps, _ = data.split("\n\n")
        letters = {name: x for x, name in re.findall(r"^([A-Z]+) ([^:\n]+)", events, re.M)}
        letters[NO_EVENT] = "-"
        asked = re.findall(r"^(\d+) .*\[(.*)] .*?(\S+)\?$", steps, re.M)
        return {
            "steps": {n: letters.get(names.get(text), last) for n, text, last in asked},
            "participants": [{"name": name, "nouns": nouns} for name, nouns in self.participants],
            "scenes": [{"first": letters[first], "name": name} for name, first in self.scenes],
        }


def groups_in(data):
    """Each group's wordings with their numbers, by its letter."""
    groups = {}
    for block in data.split("\n\n")[1:]:
        head, *lines = block.splitlines()
        letter = head.split()[1].rstrip(",") if head.startswith("Group") else None
        groups[letter] = {text: int(n) for n, text in (line.split(" ", 1) for line in lines)}
    return groups


def tea_model():
    """For the small script: one merge, one split, one move, one name, participants and scenes."""
    return Model(
        merges={
            "fill kettle": "heat water",
            "boil water": "heat water",
            "get a mug": "get a mug",
            "pour water": "pour the water",
            "drink": "drink",
        },
        moves={"get a tea bag": "fetch tea", "find a tea bag": "fetch tea", "sing a song": "drink"},
        participants=[("mug", ["mug", "cup"]), ("kettle", ["kettle"]), ("water", ["water"])],
        scenes=[("Preparing", "heat water"), ("Serving", "pour the water")],
    )
