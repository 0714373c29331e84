"""Writing a script to a file, in the format that its name asks for."""

import io
import re
from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path

from acquisition.corpus.records import is_model_written
from alignment.formats.drawing import draw
from alignment.formats.script_json import script_json
from alignment.script.structure import Script
from loomcore.files.writing import write_file
from loomcore.messages.refusal import unknown


def _undated_pdf(script: Script) -> bytes:
    """Blank the PDF's date, so that one script gives the same bytes. Spaces keep its offsets."""
    return re.sub(rb"/CreationDate \(D:[^)]*\)", lambda x: b" " * len(x[0]), draw(script, "pdf"))


def script_graphml(script: Script) -> bytes:
    """Write the graph as GraphML, for Gephi, yEd and networkx."""
    import networkx as nx  # It is slow to import.

    graph = nx.DiGraph(scenario=script.scenario)
    if by_model := {x.sequence for x, _ in script.placements() if is_model_written(x.sequence)}:
        graph.graph["model_written_sequences"] = len(by_model)
    for event in script.events:
        graph.add_node(event.id, label=event.label, support=event.support, optional=event.optional)
    for kind, parts in (("track", script.tracks), ("scene", script.scenes)):
        for part, id in ((part, id) for part in parts for id in part.events):
            graph.nodes[id].update({kind: part.id, f"{kind}_label": part.label})
    for loop in sorted(script.loops, key=lambda one: one.count):
        # As an edge, it would make a cycle.
        graph.nodes[loop.last].update(loops_to=loop.first, loop_count=loop.count)
    for edge in script.edges:
        graph.add_edge(edge.before, edge.after, count=edge.count)
    nx.write_graphml(graph, file := io.BytesIO())
    return file.getvalue()


WRITERS: dict[str, Callable[[Script], bytes]] = {
    ".json": script_json,
    ".graphml": script_graphml,
    ".dot": partial(draw, format="dot"),
    ".svg": partial(draw, format="svg"),
    ".png": partial(draw, format="png"),
    ".pdf": _undated_pdf,
}


def write_script(script: Script, path: str | PathLike[str]) -> Path:
    suffix = Path(path).suffix.lower()
    if suffix not in WRITERS:
        raise unknown("script format", suffix, WRITERS)
    return write_file(Path(path), WRITERS[suffix](script))


def write_script_files(script: Script, folder: Path, slug: str) -> list[Path]:
    return [write_script(script, folder / f"{slug}{suffix}") for suffix in (".json", ".svg")]
