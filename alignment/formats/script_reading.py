"""Reading a script from JSON, ours or another tool's."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeVar

import networkx as nx
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from alignment.script.assembly import assemble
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
)
from alignment.script.tracks import with_tracks
from loomcore.files.objects import read_json
from loomcore.files.sources import Source, read_source
from loomcore.messages.validation import first_fault

Item = TypeVar("Item", bound=Hashable)


class JsonObject(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class CandidateJson(JsonObject):
    event: str
    probability: float


class DescriptionJson(JsonObject):
    sequence: str
    position: int
    text: str
    confidence: float | None = None
    runners_up: list[CandidateJson] = []
    also: str | None = None


class EventJson(JsonObject):
    id: str
    label: str = ""
    descriptions: list[DescriptionJson]


class EdgeJson(JsonObject):
    before: str = Field(alias="from")
    after: str = Field(alias="to")
    count: int = 0


class ParticipantJson(JsonObject):
    id: str
    label: str = ""
    nouns: tuple[str, ...]
    events: tuple[str, ...] = ()


class TrackJson(JsonObject):
    id: str
    label: str = ""
    sequences: tuple[str, ...] = ()
    events: tuple[str, ...] | None = None


class SceneJson(JsonObject):
    id: str
    label: str = ""
    events: tuple[str, ...]


class LoopJson(JsonObject):
    last: str = Field(alias="from")
    first: str = Field(alias="to")
    count: int = Field(0, ge=0)


class ScriptJson(JsonObject):
    scenario: str
    events: list[EventJson]
    unassigned: list[DescriptionJson] = []
    edges: list[EdgeJson] | None = None
    participants: list[ParticipantJson] | None = None
    alternatives: tuple[tuple[str, ...], ...] = ()
    fixed_orders: tuple[tuple[str, str], ...] = ()
    tracks: list[TrackJson] | None = None
    scenes: list[SceneJson] | None = None
    loops: list[LoopJson] | None = None
    provenance: dict[str, str | int | float] = {}


def read_script(path: str | PathLike[str], *, derive: bool = True) -> Script:
    """Read a script's JSON. With `derive`, missing edges and participants follow from its steps."""
    return parse_script(read_source(Path(path)), derive=derive)


def parse_script(source: Source, *, derive: bool) -> Script:
    given = _parse(source)
    _check_ids(given, source)
    events = [
        Event(event.id, event.label or event.id, tuple(map(_description, event.descriptions)))
        for event in given.events
    ]
    script = assemble(given.scenario, events, list(map(_description, given.unassigned)))
    if given.edges is not None or not derive:
        script = _with_given_order(script, given, source)
    script = replace(script, provenance=given.provenance)
    participants = tuple(
        Participant(p.id, p.label or p.id, p.nouns, p.events) for p in given.participants or ()
    )
    if given.participants is None and derive:
        from alignment.script.participants import find_participants
        from loomcore.language.encoder import load_encoder

        participants = find_participants(script, load_encoder())
    if given.loops is not None or not derive:
        loops = tuple(Loop(one.first, one.last, one.count) for one in given.loops or ())
        script = replace(script, loops=loops)
    return replace(
        script,
        participants=participants,
        tracks=_tracks(script, given.tracks or [], derive=derive),
        scenes=tuple(Scene(s.id, s.label or s.id, s.events, True) for s in given.scenes or ()),
    )


def _tracks(script: Script, given: list[TrackJson], *, derive: bool) -> tuple[Track, ...]:
    """The tracks as given. One that doesn't list its own events gets those of its sequences."""
    tracks = [Track(one.id, one.label or one.id, one.sequences, one.events or ()) for one in given]
    unlisted = {one.id for one in given if one.events is None and derive}
    found = {one.id: one for one in with_tracks(script, tracks).tracks if one.id in unlisted}
    return tuple(found.get(one.id, one) for one in tracks)


def _parse(source: Source) -> ScriptJson:
    try:
        return ScriptJson.model_validate(read_json(source))
    except ValidationError as error:
        raise source.place().refusal(f"This is not a script. {first_fault(error)}") from error


def _check_ids(given: ScriptJson, source: Source) -> None:
    if fault := next(_faults(given), None):
        raise source.place().refusal(fault)


def _faults(given: ScriptJson) -> Iterator[str]:
    ids = {event.id for event in given.events}
    steps = [*given.unassigned, *(step for event in given.events for step in event.descriptions)]
    tracks, scenes = given.tracks or [], given.scenes or []
    named = [name for edge in given.edges or () for name in (edge.before, edge.after)]
    named += [step.also for step in steps if step.also]
    named += [name for loop in given.loops or () for name in (loop.last, loop.first)]
    for kind, parts in (("events", given.events), ("tracks", tracks), ("scenes", scenes)):
        yield from (f'Two {kind} have the id "{id}".' for id in _repeated(x.id for x in parts))
    keys = (_description(step).key for step in steps)
    yield from (f"The {key} stands twice." for key in _repeated(keys))
    yield from (f'There is no event "{name}" to refer to.' for name in named if name not in ids)
    sequences = {step.sequence for step in steps}
    yield from _member_faults("track", "sequence", {t.id: t.sequences for t in tracks}, sequences)
    yield from _member_faults("scene", "event", {s.id: s.events for s in scenes}, ids)
    for track in tracks:
        # Another tool's tracks may share events.
        yield from _member_faults("track", "event", {track.id: track.events or ()}, ids)


def _member_faults(
    kind: str, member: str, members: dict[str, tuple[str, ...]], known: set[str]
) -> Iterator[str]:
    """Each member must be known, and stand in one of the tracks or scenes, once."""
    homes: dict[str, str] = {}
    for id, name in ((id, name) for id, names in members.items() for name in names):
        if name not in known:
            yield f'The {kind} "{id}" names the {member} "{name}", which the script lacks.'
        elif homes.get(name) == id:
            yield f'The {kind} "{id}" names the {member} "{name}" twice.'
        elif name in homes:
            yield f'The {member} "{name}" stands in two {kind}s: "{homes[name]}" and "{id}".'
        homes[name] = id


def _repeated(items: Iterable[Item]) -> list[Item]:
    return [item for item, count in Counter(items).items() if count > 1]


def _description(given: DescriptionJson) -> Description:
    runners_up = tuple(Candidate(one.event, one.probability) for one in given.runners_up)
    return Description(
        given.sequence, given.position, given.text, given.confidence, runners_up, given.also
    )


def _with_given_order(script: Script, given: ScriptJson, source: Source) -> Script:
    edges = tuple(Edge(edge.before, edge.after, edge.count) for edge in given.edges or ())
    listed = {event.id: index for index, event in enumerate(given.events)}
    graph = nx.DiGraph((edge.before, edge.after) for edge in edges)
    graph.add_nodes_from(listed)
    if not nx.is_directed_acyclic_graph(graph):
        cycle = " -> ".join(before for before, _ in nx.find_cycle(graph))
        raise source.place().refusal(f"The edges have a cycle: {cycle}. Remove one of them.")
    events = {event.id: event for event in script.events}
    ordered = tuple(events[name] for name in nx.lexicographical_topological_sort(graph, listed.get))
    # Someone may have changed the file's edges, and those have the last word.
    fixed = tuple(
        (a, b) for a, b in given.fixed_orders if a in graph and b in nx.descendants(graph, a)
    )
    return replace(
        script, events=ordered, edges=edges, alternatives=given.alternatives, fixed_orders=fixed
    )
