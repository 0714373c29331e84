"""Storing a script without its steps' text, so that erasing a step erases it everywhere."""

from collections.abc import Mapping
from dataclasses import astuple
from typing import Any

from acquisition.corpus.records import StepKey
from alignment.script.labels import shorten
from alignment.script.structure import Candidate, Description, Edge, Event, Participant, Script
from alignment.script.thinning import without_loose_ends

Packed = dict[str, Any]
Texts = Mapping[StepKey, str]


def pack(script: Script) -> Packed:
    return {
        "events": [
            {
                "id": event.id,
                "label": None if event.label_source else event.label,
                "label_source": event.label_source,
                "optional": event.optional,
                "steps": list(map(_pack_step, event.descriptions)),
            }
            for event in script.events
        ],
        "unassigned": list(map(_pack_step, script.unassigned)),
        "edges": list(map(astuple, script.edges)),
        "participants": list(map(astuple, script.participants)),
        "alternatives": script.alternatives,
        "fixed_orders": script.fixed_orders,
    }


def unpack(packed: Packed, scenario: str, texts: Texts) -> Script:
    """Puts the texts back. Steps that `texts` lacks are left out, and the rest keep their order."""
    events = [event for row in packed["events"] if (event := _unpack_event(row, texts))]
    script = Script(
        scenario,
        tuple(events),
        tuple(Edge(*row) for row in packed["edges"]),
        _unpack_steps(packed["unassigned"], texts),
        tuple(Participant(*row[:2], *map(tuple, row[2:])) for row in packed["participants"]),
        tuple(map(tuple, packed["alternatives"])),
        fixed_orders=tuple(map(tuple, packed.get("fixed_orders", ()))),
    )
    stored = len(packed["unassigned"]) + sum(len(row["steps"]) for row in packed["events"])
    return script if stored == sum(1 for _ in script.placements()) else without_loose_ends(script)


def _pack_step(step: Description) -> list[Any]:
    return [step.sequence, step.position, step.confidence, step.runners_up, step.also]


def _unpack_steps(rows: list[list[Any]], texts: Texts) -> tuple[Description, ...]:
    return tuple(
        Description(sequence, position, text, confidence, tuple(map(Candidate._make, others)), also)
        for sequence, position, confidence, others, also in rows
        if (text := texts.get(StepKey(sequence, position)))
    )


def _unpack_event(row: Packed, texts: Texts) -> Event | None:
    steps = _unpack_steps(row["steps"], texts)
    if row["label_source"] is None:
        return Event(row["id"], row["label"], steps, row["optional"])
    if not steps:
        return None
    source = StepKey(*row["label_source"])
    if not texts.get(source):
        source = max(steps, key=lambda step: step.confidence or 0).key
    return Event(row["id"], shorten(texts[source]), steps, row["optional"], source)
