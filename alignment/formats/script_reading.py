"""Reading a script from JSON, ours or another tool's."""

from collections import Counter
from dataclasses import replace
from os import PathLike
from pathlib import Path

import networkx as nx
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from alignment.script.assembly import assemble
from alignment.script.structure import Candidate, Description, Edge, Event, Participant, Script
from loomcore.files.objects import read_json
from loomcore.files.sources import Source, read_source
from loomcore.messages.validation import first_fault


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


class ScriptJson(JsonObject):
    scenario: str
    events: list[EventJson]
    unassigned: list[DescriptionJson] = []
    edges: list[EdgeJson] | None = None
    participants: list[ParticipantJson] | None = None
    alternatives: tuple[tuple[str, ...], ...] = ()
    fixed_orders: tuple[tuple[str, str], ...] = ()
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
    participants = tuple(
        Participant(p.id, p.label or p.id, p.nouns, p.events) for p in given.participants or ()
    )
    if given.participants is None and derive:
        from alignment.script.participants import find_participants
        from loomcore.language.encoder import load_encoder

        participants = find_participants(script, load_encoder())
    return replace(script, participants=participants, provenance=given.provenance)


def _parse(source: Source) -> ScriptJson:
    try:
        return ScriptJson.model_validate(read_json(source))
    except ValidationError as error:
        raise source.place().refusal(f"This is not a script. {first_fault(error)}") from error


def _check_ids(given: ScriptJson, source: Source) -> None:
    ids = Counter(event.id for event in given.events)
    steps = [*given.unassigned, *(step for event in given.events for step in event.descriptions)]
    keys = Counter(_description(step).key for step in steps)
    named = [name for edge in given.edges or () for name in (edge.before, edge.after)]
    named += [step.also for step in steps if step.also]
    faults = [
        *(f'Two events have the id "{name}".' for name, n in ids.items() if n > 1),
        *(f"The {key} stands twice." for key, n in keys.items() if n > 1),
        *(f'There is no event "{name}" to refer to.' for name in named if name not in ids),
    ]
    if faults:
        raise source.place().refusal(faults[0])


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
