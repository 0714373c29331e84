"""A script's graph as GraphML, for Gephi, yEd and networkx."""

import io

import networkx as nx

from acquisition.corpus.records import is_model_written
from alignment.script.structure import Script


def script_graphml(script: Script) -> bytes:
    graph = nx.DiGraph(scenario=script.scenario)
    if by_model := {x.sequence for x, _ in script.placements() if is_model_written(x.sequence)}:
        graph.graph["model_written_sequences"] = len(by_model)
    for event in script.events:
        graph.add_node(event.id, label=event.label, support=event.support, optional=event.optional)
    for edge in script.edges:
        graph.add_edge(edge.before, edge.after, count=edge.count)
    nx.write_graphml(graph, file := io.BytesIO())
    return file.getvalue()
