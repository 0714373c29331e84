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


class Shape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class CandidateShape(Shape):
    event: str
    probability: float


class DescriptionShape(Shape):
    sequence: str
    position: int
    text: str
    confidence: float | None = None
    runners_up: list[CandidateShape] = []
    also: str | None = None


class EventShape(Shape):
    id: str
    label: str = ""
    descriptions: list[DescriptionShape]


class EdgeShape(Shape):
    before: str = Field(alias="from")
    after: str = Field(alias="to")
    count: int = 0


class ParticipantShape(Shape):
    id: str
    label: str = ""
    nouns: tuple[str, ...]
    events: tuple[str, ...] = ()


class ScriptShape(Shape):
    scenario: str
    events: list[EventShape]
    unassigned: list[DescriptionShape] = []
    edges: list[EdgeShape] | None = None
    participants: list[ParticipantShape] | None = None
    alternatives: tuple[tuple[str, ...], ...] = ()
    provenance: dict[str, str | int | float] = {}


def read_script(path: str | PathLike[str], *, derive: bool = True) -> Script:
    """With `derive`, edges and participants that the file lacks follow from its descriptions."""
    return parse_script(read_source(Path(path)), derive=derive)


def parse_script(source: Source, *, derive: bool) -> Script:
    shape = _parse(source)
    _check_ids(shape, source)
    events = [
        Event(event.id, event.label or event.id, tuple(map(_description, event.descriptions)))
        for event in shape.events
    ]
    script = assemble(shape.scenario, events, list(map(_description, shape.unassigned)))
    if shape.edges is not None or not derive:
        script = _with_given_order(script, shape, source)
    participants = tuple(
        Participant(p.id, p.label or p.id, p.nouns, p.events) for p in shape.participants or ()
    )
    if shape.participants is None and derive:
        from alignment.script.participants import find_participants
        from loomcore.language.encoder import load_encoder

        participants = find_participants(script, load_encoder())
    return replace(script, participants=participants, provenance=shape.provenance)


def _parse(source: Source) -> ScriptShape:
    try:
        return ScriptShape.model_validate(read_json(source))
    except ValidationError as error:
        raise source.place().refusal(f"This is not a script. {first_fault(error)}") from error


def _check_ids(shape: ScriptShape, source: Source) -> None:
    ids = Counter(event.id for event in shape.events)
    steps = [*shape.unassigned, *(step for event in shape.events for step in event.descriptions)]
    keys = Counter(_description(step).key for step in steps)
    named = [name for edge in shape.edges or () for name in (edge.before, edge.after)]
    named += [step.also for step in steps if step.also]
    faults = [
        *(f'Two events have the id "{name}".' for name, n in ids.items() if n > 1),
        *(f"The {key} stands twice." for key, n in keys.items() if n > 1),
        *(f'There is no event "{name}" to refer to.' for name in named if name not in ids),
    ]
    if faults:
        raise source.place().refusal(faults[0])


def _description(shape: DescriptionShape) -> Description:
    runners_up = tuple(Candidate(one.event, one.probability) for one in shape.runners_up)
    return Description(
        shape.sequence, shape.position, shape.text, shape.confidence, runners_up, shape.also
    )


def _with_given_order(script: Script, shape: ScriptShape, source: Source) -> Script:
    edges = tuple(Edge(edge.before, edge.after, edge.count) for edge in shape.edges or ())
    listed = {event.id: index for index, event in enumerate(shape.events)}
    graph = nx.DiGraph((edge.before, edge.after) for edge in edges)
    graph.add_nodes_from(listed)
    if not nx.is_directed_acyclic_graph(graph):
        cycle = " -> ".join(before for before, _ in nx.find_cycle(graph))
        raise source.place().refusal(f"The edges have a cycle: {cycle}. Remove one of them.")
    events = {event.id: event for event in script.events}
    ordered = tuple(events[name] for name in nx.lexicographical_topological_sort(graph, listed.get))
    return replace(script, events=ordered, edges=edges, alternatives=shape.alternatives)
