"""InScript files as references: their scenarios' names, and which labels a person gave."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from loomcore.files.sources import Source
from textmapping.formats.inscript import InScriptStory, inscript_xml, read_inscript
from textmapping.formats.inscript_labels import labelled_story
from textmapping.stories.mentions import MappedStory

# InScript's ten scenarios, and DeScript's names for them.
FULL_NAMES = {
    "bath": "taking a bath",
    "bicycle": "repairing a flat bicycle tire",
    "bus": "riding on a bus",
    "cake": "baking a cake",
    "flight": "flying in an airplane",
    "grocery": "going grocery shopping",
    "haircut": "getting a hair cut",
    "library": "borrowing a book from the library",
    "train": "going on a train",
    "tree": "planting a tree",
}
# The DTD has no attribute for this, but allows any processing instruction.
AUTOMATIC = re.compile(rb"<\?automatic-labels ([^?]*)\?>")
UNKNOWN_CONFIDENCE = 0.5


@dataclass(frozen=True, slots=True)
class InScriptFile:
    story: InScriptStory
    automatic: Collection[str] = ()
    """The ids of the labels that no person has confirmed."""

    @classmethod
    def read(cls, source: Source) -> "InScriptFile":
        found = AUTOMATIC.search(source.data)
        automatic = found[1].decode(errors="replace").split() if found else ()
        return cls(read_inscript(source), frozenset(automatic))

    @property
    def has_labels(self) -> bool:
        """Whether any label is a person's. Otherwise a fresh mapping is worth more."""
        labels = (*self.story.participants, *self.story.events)
        return any(label.id not in self.automatic for label in labels)

    def with_id(self, story_id: str) -> "InScriptFile":
        return replace(self, story=replace(self.story, id=story_id))

    def xml(self) -> bytes:
        labels = (*self.story.participants, *self.story.events)
        ids = " ".join(label.id for label in labels if label.id in self.automatic)
        return inscript_xml(self.story) + (f"<?automatic-labels {ids}?>\n".encode() if ids else b"")

    def mentions(self) -> MappedStory:
        """One for each label, in the file's order."""
        mapped = labelled_story(self.story)
        layers = {
            layer: tuple(
                replace(mention, confirmed=False, confidence=UNKNOWN_CONFIDENCE)
                if label.id in self.automatic
                else mention
                for label, mention in zip(
                    getattr(self.story, layer), getattr(mapped, layer), strict=True
                )
            )
            for layer in ("events", "participants")
        }
        return replace(mapped, events=layers["events"], participants=layers["participants"])
