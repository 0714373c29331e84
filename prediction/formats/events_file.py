"""Writing narratives as JSON Lines, with all three views of their events."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from loomcore.files.writing import writing_text
from prediction.chains.events import EventArgument, Narrative, StoryEvent, noun_of


def write_narratives(path: Path, narratives: Iterable[Narrative]) -> None:
    with writing_text(path) as file:
        file.writelines(f"{json.dumps(_narrative(x), ensure_ascii=False)}\n" for x in narratives)


def _narrative(narrative: Narrative) -> dict[str, Any]:
    chains = [
        {
            "entity": chain.entity,
            "noun": noun_of(chain.entity, (narrative.events[place] for place in chain.places)),
            "slots": [slot._asdict() for slot in chain.slots],
        }
        for chain in narrative.chains()
    ]
    events = list(map(_event, narrative.events))
    return {"id": narrative.id, "events": events, "triples": narrative.triples(), "chains": chains}


def _event(event: StoryEvent) -> dict[str, Any]:
    return {
        "verb": event.verb,
        "negated": event.negated,
        "subject": _argument(event.subject),
        "object": _argument(event.object),
        "preposition": event.preposition or None,
        "prep_object": _argument(event.prep_object),
        "sentence": event.sentence,
        "text": event.text,
    }


def _argument(argument: EventArgument | None) -> dict[str, Any] | None:
    return {"noun": argument.noun, "entity": argument.entity} if argument else None
