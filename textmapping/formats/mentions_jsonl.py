"""Stories as JSON Lines, a story a line, with or without their mentions."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from loomcore.files.objects import read_json_objects
from loomcore.files.sources import Source
from loomcore.files.writing import writing_text
from loomcore.messages.refusal import Place
from loomcore.messages.validation import first_fault
from textmapping.stories.mentions import (
    EventMention,
    ImpliedEvent,
    MappedStory,
    Mention,
    MentionKind,
    ParticipantMention,
    TypeScore,
)
from textmapping.stories.story import StoryRecord


class LenientShape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


class TypeScoreShape(LenientShape):
    type: str
    score: float = 0.0


class MentionShape(LenientShape):
    start: int = Field(ge=0)
    end: int
    type: str | None = None
    kind: MentionKind | None = Field(None, alias="class")
    confidence: float = 1.0
    candidates: list[TypeScoreShape] = []
    confirmed: bool = False
    entailment: dict[str, Any] | None = None
    model: str | None = None
    chain: int | None = None


class ImpliedShape(LenientShape):
    type: str
    offset: int
    probability: float


class StoryShape(LenientShape):
    id: str | None = None
    text: str | None = None
    scenario: str | None = None
    events: list[MentionShape] = []
    participants: list[MentionShape] = []
    implied: list[ImpliedShape] = []


def write_mentions(path: Path, stories: Iterable[MappedStory]) -> Path:
    with writing_text(path) as file:
        file.writelines(json.dumps(mentions_json(story)) + "\n" for story in stories)
    return path


def mentions_json(mapped: MappedStory) -> dict[str, Any]:
    return {
        "id": mapped.story.id,
        "scenario": mapped.scenario,
        "text": mapped.story.text,
        "events": [
            _mention_json(mapped, one) | {"model": one.model, "entailment": one.entailment}
            for one in mapped.events
        ],
        "participants": [
            _mention_json(mapped, one) | {"chain": one.chain} for one in mapped.participants
        ],
        "implied": [
            {"type": one.type, "offset": one.offset, "probability": one.probability}
            for one in mapped.implied
        ],
    }


def read_lines(source: Source, *, need_text: bool = True) -> Iterator[tuple[Place, MappedStory]]:
    """Reads JSON Lines or one JSON array. A story without an id is named by file and number."""
    for number, place, fields in read_json_objects(source):
        shape = _parse(fields, place)
        if shape.text is None and need_text:
            raise place.refusal('The story has no "text". Add it.')
        yield place, _story(shape, f"{Path(source.name).stem}-{number}", place)


def _mention_json(mapped: MappedStory, mention: Mention) -> dict[str, Any]:
    return {
        "start": mention.start,
        "end": mention.end,
        "text": mapped.text_of(mention),
        "type": mention.type,
        "class": mention.kind.value,
        "confidence": mention.confidence,
        "candidates": [candidate._asdict() for candidate in mention.candidates],
        "confirmed": mention.confirmed,
    }


def _parse(fields: dict[str, Any], place: Place) -> StoryShape:
    try:
        return StoryShape.model_validate({key.strip().lower(): fields[key] for key in fields})
    except ValidationError as error:
        raise place.refusal(f"This is not a story. {first_fault(error)}") from error


def _story(shape: StoryShape, default_id: str, place: Place) -> MappedStory:
    for mention in (*shape.events, *shape.participants):
        if not mention.start < mention.end <= len(shape.text or "") and shape.text is not None:
            raise place.refusal(
                f"The mention from {mention.start} to {mention.end} is no span of the text, "
                f"which has {len(shape.text):,} characters."
            )
    return MappedStory(
        StoryRecord(shape.id or default_id, shape.text or "", shape.scenario or ""),
        shape.scenario,
        tuple(
            EventMention(**_shared(x), entailment=x.entailment, model=x.model) for x in shape.events
        ),
        tuple(ParticipantMention(**_shared(one), chain=one.chain) for one in shape.participants),
        tuple(ImpliedEvent(one.type, one.offset, one.probability) for one in shape.implied),
    )


def _shared(shape: MentionShape) -> dict[str, Any]:
    return {
        **shape.model_dump(include={"start", "end", "type", "confidence", "confirmed"}),
        "kind": MentionKind.SCRIPT if shape.type else shape.kind or MentionKind.UNRELATED,
        "candidates": tuple(TypeScore(one.type, one.score) for one in shape.candidates),
    }
