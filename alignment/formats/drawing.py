"""Drawing a script as a picture, with Graphviz.

Time runs downwards, and the events of one row have no order among them. Heavier boxes and lines
have more support, and dashed boxes are optional.
"""

import html
import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal

import pygraphviz

from acquisition.corpus.cleaning import one_line
from acquisition.corpus.records import is_model_written
from alignment.script.structure import Edge, Event, Script
from alignment.script.thinning import order_of, readable_count, strong_edges

INK, MUTED, LINE, TINT, BAND = "#1e293b", "#64748b", "#94a3b8", "#e0e7ff", "#eef2f6"
ACCENT = "#4f46e5"
FONT = "Helvetica,Arial,sans-serif"
MAX_CHARACTERS_A_ROW = 72
SCREEN_INCHES, ROW_INCHES, NUMBER_INCHES = 8.4, 0.3, 0.2

# Graphviz keeps global state, and the web server has threads.
_graphviz = threading.Lock()


def draw(script: Script, format: Literal["svg", "png", "pdf", "dot"]) -> bytes:
    """Draw the script with a key. Where the edges would be a tangle, weak ones are left out."""
    min_count = readable_count(script)
    key = "Numbers count sequences. Dashed: optional. On one band: in any order."
    if by_model := {x.sequence for x, _ in script.placements() if is_model_written(x.sequence)}:
        key += f"\\nModel-written: {len(by_model)} of the {script.sequence_count} sequences."
    if min_count:
        key += f"\\nOf the edges below {min_count}, only each event's best are shown"
        key += ", and those that a reviewer fixed." if script.fixed_orders else "."
    # The space matters: an empty line in a label crashes Graphviz.
    edges = strong_edges(script, min_count)
    return render(lambda: _graph(script, edges, f" \\n{key}"), format)


def draw_bare(script: Script, edges: Sequence[Edge]) -> str:
    """Draw an SVG with no key and no numbers on the edges, for a page that has its own.

    The nth event's group has the id `event-n` and the nth edge's `edge-n`.
    """
    return render(lambda: _graph(script, edges, key=""), "svg").decode()


def render(build: Callable[[], pygraphviz.AGraph], format: str, layout: str = "dot") -> bytes:
    """Build and lay out a graph. All use of Graphviz goes through here, to hold its lock."""
    with _graphviz:
        _load_fonts()
        picture: bytes = build().draw(format=format, prog=layout)
    return picture


@cache
def _load_fonts() -> None:
    """Load the fonts quietly: the bundled Fontconfig warns of settings that it doesn't know."""
    standard_error = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            pygraphviz.AGraph(string="graph { a }").draw(format="svg", prog="dot")
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)


def _graph(script: Script, edges: Sequence[Edge], key: str) -> pygraphviz.AGraph:
    rows = _rows(script)
    gap = min(max(SCREEN_INCHES / len(rows) - ROW_INCHES, 0.14), 0.36)
    gap += NUMBER_INCHES if key else 0
    graph = pygraphviz.AGraph(directed=True, strict=False, name="script", newrank=True, label=key)
    graph.graph_attr.update(ranksep=round(gap, 2), nodesep=0.12, pad=0.1)
    graph.graph_attr.update(fontname=FONT, fontsize=9, fontcolor=MUTED)
    graph.node_attr.update(shape="box", fontname=FONT, fontcolor=INK, height=0.1, margin="0.1,0.03")
    graph.edge_attr.update(color=LINE, arrowsize=0.45, fontname=FONT, fontsize=8, fontcolor=MUTED)
    total = max(script.sequence_count, 1)
    names = {event.id: f"event-{index}" for index, event in enumerate(script.events)}
    for event in script.events:
        graph.add_node(names[event.id], id=names[event.id], **_box(event, total))
    for index, row in enumerate(row for row in rows if len(row) > 1):
        members = [names[event.id] for event in row]
        graph.add_subgraph(members, f"cluster-{index}", **_band(row, script))
    for index, edge in enumerate(edges):
        line = _line(edge.count, total, is_numbered=bool(key))
        graph.add_edge(names[edge.before], names[edge.after], id=f"edge-{index}", **line)
    # An unseen spine keeps each row right below the one before it.
    spine = (max(row, key=lambda event: event.support) for row in rows if row)
    for upper, lower in pairwise(spine):
        graph.add_edge(names[upper.id], names[lower.id], style="invis", weight=40)
    return graph


def _rows(script: Script) -> list[list[Event]]:
    """Put the events in rows. One joins the last row if it fits and has no order with it."""
    order, events = order_of(script.events, script.edges), script.events
    rows: list[list[int]] = [[]]
    for index in range(len(events)):
        is_free = not any(order.holds(other, index) for other in rows[-1])
        width = sum(len(events[one].label) + 6 for one in (*rows[-1], index))
        if rows[-1] and not (is_free and width <= MAX_CHARACTERS_A_ROW):
            rows.append([])
        rows[-1].append(index)
    return [[events[index] for index in row] for row in rows]


def _band(row: list[Event], script: Script) -> dict[str, object]:
    is_choice = any({event.id for event in row} <= {*group} for group in script.alternatives)
    look = {"style": "rounded,filled", "color": BAND, "margin": 4, "labeljust": "l"}
    return look | {"rank": "same", "label": "one of" if is_choice else ""}


def _box(event: Event, total: int) -> dict[str, object]:
    return {
        "label": f'<{as_text(event.label)}  <font color="{MUTED}">{event.support}</font>>',
        "fontsize": round(11 + 4 * event.support / total),
        "style": "rounded,filled,dashed" if event.optional else "rounded,filled",
        "color": LINE if event.optional else ACCENT,
        "fillcolor": "white" if event.optional else TINT,
    }


def _line(count: int, total: int, *, is_numbered: bool) -> dict[str, object]:
    return {
        # A "label" would take part in the layout, and make it four times as slow.
        "xlabel": f" {count} " if count and is_numbered else "",
        "penwidth": round(0.5 + 3 * count / total, 2),
        "weight": 1 + round(20 * count / total),
    }


def as_text(label: str) -> str:
    """Escape a label, in which Graphviz would read markup and backslash codes."""
    return html.escape(one_line(label)).replace("\\", "\\\\")
