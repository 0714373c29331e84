"""Writing a script to a file, in the format that its name asks for."""

import io
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from acquisition.corpus.records import is_model_written
from alignment.formats.drawing import PICTURE_FORMATS, draw
from alignment.formats.script_json import script_json
from alignment.script.advice import advice_in
from alignment.script.structure import Script
from loomcore.files.writing import write_file
from loomcore.messages.refusal import unknown


def script_graphml(script: Script) -> bytes:
    """Write the graph as GraphML, for Gephi, yEd and networkx."""
    import networkx as nx  # It is slow to import.

    graph = nx.DiGraph(scenario=script.scenario, **advice_in(script.provenance))
    if by_model := set(filter(is_model_written, script.sequence_ids)):
        graph.graph["model_written_sequences"] = len(by_model)
    for event in script.events:
        graph.add_node(event.id, label=event.label, support=event.support, optional=event.optional)
    for kind, parts in (("track", script.tracks), ("scene", script.scenes)):
        values = {id: {kind: x.id, f"{kind}_label": x.label} for x in parts for id in x.events}
        nx.set_node_attributes(graph, values)
    for loop in sorted(script.loops, key=lambda one: one.count):
        # As an edge, it would make a cycle.
        graph.nodes[loop.last].update(loops_to=loop.first, loop_count=loop.count)
    for edge in script.edges:
        graph.add_edge(edge.before, edge.after, count=edge.count)
    nx.write_graphml(graph, file := io.BytesIO())
    return file.getvalue()


WRITERS: dict[str, Callable[[Script], bytes]] = {"json": script_json, "graphml": script_graphml}


def write_script(script: Script, path: str | PathLike[str], *, full: bool = False) -> Path:
    """Write the format that the name ends with. A picture shows the core, unless `full`."""
    suffix = Path(path).suffix.lower()
    if write := WRITERS.get(suffix[1:]):
        return write_file(Path(path), write(script))
    if suffix[1:] not in PICTURE_FORMATS:
        raise unknown("script format", suffix, [f".{one}" for one in (*WRITERS, *PICTURE_FORMATS)])
    return write_file(Path(path), draw(script, suffix[1:], full=full))


def write_script_files(
    script: Script, folder: Path, slug: str, *, full: bool = False
) -> list[Path]:
    return [write_script(script, folder / f"{slug}.{end}", full=full) for end in ("json", "svg")]
