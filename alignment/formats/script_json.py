"""Writing a script as JSON."""

from typing import Any

from pydantic_core import to_json

from alignment.script.structure import Description, Event, Script


def script_json(script: Script) -> bytes:
    # With an indent, the standard library takes ten times as long.
    return to_json(script_document(script), indent=1) + b"\n"


def script_document(script: Script) -> dict[str, Any]:
    return {
        "scenario": script.scenario,
        "sequences": script.sequence_count,
        "provenance": dict(sorted(script.provenance.items())),  # PostgreSQL reorders keys.
        "events": [_event(event) for event in script.events],
        "unassigned": [_description(description) for description in script.unassigned],
        "participants": [
            {"id": p.id, "label": p.label, "nouns": p.nouns, "events": p.events}
            for p in script.participants
        ],
        "edges": [{"from": e.before, "to": e.after, "count": e.count} for e in script.edges],
        "alternatives": script.alternatives,
        "tracks": [
            {"id": t.id, "label": t.label, "sequences": t.sequences, "events": t.events}
            for t in script.tracks
        ],
        "scenes": [{"id": s.id, "label": s.label, "events": s.events} for s in script.scenes],
        "loops": [{"from": x.last, "to": x.first, "count": x.count} for x in script.loops],
        **({"fixed_orders": script.fixed_orders} if script.fixed_orders else {}),
    }


def _event(event: Event) -> dict[str, Any]:
    return {
        "id": event.id,
        "label": event.label,
        "support": event.support,
        "optional": event.optional,
        "descriptions": [_description(description) for description in event.descriptions],
    }


def _description(step: Description) -> dict[str, Any]:
    fields = {
        "sequence": step.sequence,
        "position": step.position,
        "text": step.text,
        "confidence": step.confidence,
        "runners_up": [candidate._asdict() for candidate in step.runners_up] or None,
        "also": step.also,
    }
    return {name: value for name, value in fields.items() if value is not None}
