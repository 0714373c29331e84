"""Writing a script to a file, in the format that its name asks for."""

import io
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from acquisition.corpus.records import is_model_written
from acquisition.corpus.variables import MISSING, Variables
from alignment.formats.diagram import Diagram
from alignment.formats.drawing import PICTURE_FORMATS, Detail, Picture
from alignment.formats.mermaid import mermaid
from alignment.formats.script_json import script_json
from alignment.formats.tikz import tikz
from alignment.formats.xes import script_xes
from alignment.script.advice import advice_in
from alignment.script.structure import Script
from loomcore.files.frames import as_text, is_frame
from loomcore.files.writing import write_file
from loomcore.messages.refusal import Refusal, unknown

if TYPE_CHECKING:
    from pandas import DataFrame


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


WRITERS: dict[str, Callable[[Script], bytes]] = {
    "json": script_json,
    "graphml": script_graphml,
    "xes": script_xes,
}
DIAGRAM_WRITERS: dict[str, Callable[[Diagram], bytes]] = {"mmd": mermaid, "tex": tikz}
FORMATS = (*WRITERS, *PICTURE_FORMATS, *DIAGRAM_WRITERS)


def picture_file(script: Script, picture: Picture, format: str) -> bytes:
    if write := DIAGRAM_WRITERS.get(format):
        return write(Diagram(script, picture))
    return picture.draw(format)


def write_script(
    script: Script,
    path: str | PathLike[str],
    *,
    full: bool = False,
    variables: "Mapping[Any, Mapping[Any, object]] | DataFrame | None" = None,
) -> Path:
    """Write the format that the name ends with. A picture shows the core, unless `full`.

    Only XES holds `variables`, which gives each sequence's values by its id and their names, or
    is a DataFrame with a column `sequence`.
    """
    suffix = Path(path).suffix.lower()
    if (format := suffix[1:]) not in FORMATS:
        raise unknown("script format", suffix, [f".{one}" for one in FORMATS])
    if format == "xes":
        return write_file(Path(path), script_xes(script, _as_variables(variables, script)))
    if write := WRITERS.get(format):
        return write_file(Path(path), write(script))
    return write_file(Path(path), picture_file(script, Picture(script, Detail(full)), format))


def write_script_files(
    script: Script, folder: Path, slug: str, *, full: bool = False
) -> list[Path]:
    return [write_script(script, folder / f"{slug}.{end}", full=full) for end in ("json", "svg")]


def _as_variables(given: object, script: Script) -> Variables:
    """Ids and values as text, without the missing ones."""
    if given is None:
        return {}
    if is_frame(given):
        from acquisition.formats.variables_table import read_variables  # It is slow to import.

        return read_variables(given, scenario=script.scenario)
    if not isinstance(given, Mapping) or not all(isinstance(x, Mapping) for x in given.values()):
        raise Refusal('Give the variables as {"1": {"age": 71}}, or as a DataFrame.')
    return {
        as_text(key): {
            as_text(name): as_text(value)
            for name, value in own.items()
            if value is not None and not MISSING.fullmatch(as_text(value))
        }
        for key, own in given.items()
    }
