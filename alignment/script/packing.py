"""Storing a script without its steps' text, so that erasing a step erases it everywhere."""

from collections.abc import Mapping
from dataclasses import astuple, replace
from typing import Any

from acquisition.corpus.records import StepKey
from alignment.script.labels import shorten
from alignment.script.scenes import with_scenes
from alignment.script.structure import (
    Candidate,
    Description,
    Edge,
    Event,
    Loop,
    Participant,
    Scene,
    Script,
    Track,
    with_second_steps,
)
from alignment.script.thinning import without_loose_ends
from alignment.script.track_upkeep import with_track_labels, without_lone_track
from loomcore.language.languages import ENGLISH

Packed = dict[str, Any]
Texts = Mapping[StepKey, str]


def pack(script: Script) -> Packed:
    # Scenes are named anew on each reading, by the rules of the language.
    language = {} if script.language == ENGLISH else {"language": script.language}
    return language | {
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
        "tracks": list(map(_pack_track, script.tracks)),
        "scenes": [[s.id, s.label if s.is_named else None, s.events] for s in script.scenes],
        "loops": list(map(astuple, script.loops)),
    }


def unpack(packed: Packed, scenario: str, texts: Texts) -> Script:
    """Puts the texts back. Steps that `texts` lacks are left out, and the rest keep their order."""
    events = [event for row in packed["events"] if (event := _unpack_event(row, texts))]
    script = Script(
        scenario,
        with_second_steps(events),
        tuple(Edge(*row) for row in packed["edges"]),
        _unpack_steps(packed["unassigned"], texts),
        tuple(Participant(*row[:2], *map(tuple, row[2:])) for row in packed["participants"]),
        tuple(map(tuple, packed["alternatives"])),
        provenance={"language": packed.get("language", ENGLISH)},
        fixed_orders=tuple(map(tuple, packed.get("fixed_orders", ()))),
        tracks=tuple(map(_unpack_track, packed.get("tracks", ()))),
        scenes=tuple(map(_unpack_scene, packed.get("scenes", ()))),
        loops=tuple(Loop(*row) for row in packed.get("loops", ())),
    )
    stored = len(packed["unassigned"]) + sum(len(row["steps"]) for row in packed["events"])
    is_whole = stored == sum(1 for _ in script.placements())
    script = with_scenes(script, script.scenes) if is_whole else without_loose_ends(script)
    return replace(with_track_labels(without_lone_track(script)), provenance={})


def _pack_step(step: Description) -> list[Any]:
    return [step.sequence, step.position, step.confidence, step.runners_up, step.also]


def _pack_track(track: Track) -> list[Any]:
    label = None if track.label_source else track.label
    return [track.id, label, track.sequences, track.events, track.label_source]


def _unpack_track(row: list[Any]) -> Track:
    id, label, sequences, events, source = row
    return Track(id, label or "", tuple(sequences), tuple(events), source and StepKey(*source))


def _unpack_scene(row: list[Any]) -> Scene:
    id, label, events = row
    return Scene(id, label or "", tuple(events), is_named=label is not None)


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
