"""The full graph, as Graphviz lays it out. The events of one band have no order among them."""

from collections.abc import Sequence
from itertools import pairwise

import pygraphviz

from alignment.formats.pictures.boxes import box_look
from alignment.formats.pictures.graphviz import BAND, FONT, INK, LINE, MUTED
from alignment.script.structure import Edge, Event, Script
from alignment.script.thinning import order_of
from loomcore.language.words import columns

MAX_CHARACTERS_A_ROW = 72
SCREEN_INCHES, ROW_INCHES, NUMBER_INCHES = 8.4, 0.3, 0.2


def full_graph(script: Script, edges: Sequence[Edge], caption: str) -> pygraphviz.AGraph:
    """With no caption, the edges have no numbers either."""
    rows = _rows(script)
    gap = min(max(SCREEN_INCHES / len(rows) - ROW_INCHES, 0.14), 0.36)
    gap += NUMBER_INCHES if caption else 0
    graph = pygraphviz.AGraph(
        directed=True, strict=False, name="script", newrank=True, label=caption and f"<{caption}>"
    )
    graph.graph_attr.update(ranksep=round(gap, 2), nodesep=0.12, pad=0.1)
    graph.graph_attr.update(fontname=FONT, fontsize=8, fontcolor=MUTED)
    graph.node_attr.update(shape="box", fontname=FONT, fontcolor=INK, height=0.1, margin="0.1,0.03")
    graph.edge_attr.update(color=LINE, arrowsize=0.45, fontname=FONT, fontsize=8, fontcolor=MUTED)
    total = max(script.sequence_count, 1)
    names = {event.id: f"event-{index}" for index, event in enumerate(script.events)}
    for event in script.events:
        graph.add_node(names[event.id], id=names[event.id], **_box(event, script, total))
    for index, row in enumerate(row for row in rows if len(row) > 1):
        members = [names[event.id] for event in row]
        graph.add_subgraph(members, f"cluster-{index}", **_band(row, script))
    for index, edge in enumerate(edges):
        line = _line(edge.count, total, is_numbered=bool(caption))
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
        width = sum(columns(events[one].label) + 6 for one in (*rows[-1], index))
        if rows[-1] and not (is_free and width <= MAX_CHARACTERS_A_ROW):
            rows.append([])
        rows[-1].append(index)
    return [[events[index] for index in row] for row in rows]


def _band(row: list[Event], script: Script) -> dict[str, object]:
    is_choice = any({event.id for event in row} <= {*group} for group in script.alternatives)
    look = {"style": "rounded,filled", "color": BAND, "margin": 4, "labeljust": "l"}
    return look | {"rank": "same", "label": "one of" if is_choice else ""}


def _box(event: Event, script: Script, total: int) -> dict[str, object]:
    return box_look(event, script, [event.label]) | {
        "fontsize": round(11 + 4 * event.support / total)
    }


def _line(count: int, total: int, *, is_numbered: bool) -> dict[str, object]:
    return {
        # A "label" would take part in the layout, and make it four times as slow.
        "xlabel": f" {count} " if count and is_numbered else "",
        "penwidth": round(0.5 + 3 * count / total, 2),
        "weight": 1 + round(20 * count / total),
    }
