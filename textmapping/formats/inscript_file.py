"""An InScript file's labels as mentions, and which of them a person gave."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from loomcore.files.sources import Source
from textmapping.formats.inscript import InScriptLabel, InScriptStory, inscript_xml, read_inscript
from textmapping.stories.mentions import (
    EventMention,
    Layer,
    MappedStory,
    MentionKind,
    ParticipantMention,
)
from textmapping.stories.story import StoryRecord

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
PREFIXES: dict[Layer, str] = {"events": "ScrEv_", "participants": "ScrPart_"}
CLASSES: dict[Layer, dict[MentionKind, str]] = {
    "events": {
        MentionKind.EVOKING: "Evoking",
        MentionKind.RELATED: "RelNScrEv",
        MentionKind.UNRELATED: "UnrelEv",
    },
    "participants": {
        MentionKind.EVOKING: "Evoking",
        MentionKind.RELATED: "ScrPart_other",
        MentionKind.UNRELATED: "NPart",
    },
}
KINDS = {name: kind for names in CLASSES.values() for kind, name in names.items()}
KINDS["ScrEv_other"] = MentionKind.RELATED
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
        """The story with one mention for each label, in the file's order.

        InScript labels both "chocolate cake" and its "cake", so two mentions may share a head.
        """
        story, spans = self.story, self.story.token_spans()
        chains = {id: number for number, chain in enumerate(story.chains) for id in chain.labels}

        def fields(label: InScriptLabel, layer: Layer) -> dict[str, Any]:
            is_automatic = label.id in self.automatic
            type, kind = _meaning(label, PREFIXES[layer])
            return {
                "start": spans[label.first][0],
                "end": spans[label.last or label.first][1],
                "type": type,
                "kind": kind,
                "confidence": UNKNOWN_CONFIDENCE if is_automatic else 1.0,
                "confirmed": not is_automatic,
            }

        events = tuple(EventMention(**fields(one, "events")) for one in story.events)
        participants = tuple(
            ParticipantMention(**fields(one, "participants"), chain=chains.get(one.id))
            for one in story.participants
        )
        record = StoryRecord(story.name, story.text, story.scenario)
        return MappedStory(record, story.scenario, events, participants)


def _meaning(label: InScriptLabel, prefix: str) -> tuple[str | None, MentionKind]:
    if label.name.startswith(prefix) and label.name not in KINDS:
        return label.name.removeprefix(prefix), MentionKind.SCRIPT
    return None, KINDS.get(label.name, MentionKind.UNRELATED)
