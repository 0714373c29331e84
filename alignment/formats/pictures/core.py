"""The core script on a grid: a spine of events, with scenes as bands and a lane for each track.

Graphviz only draws it. Its own layouts bend the spine and give the bands ragged edges. Lengths are
in points, and `y` runs downwards.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import pygraphviz

from alignment.formats.pictures.boxes import box_look, support_of, track_class, track_colours
from alignment.formats.pictures.graphviz import BAND, FONT, INK, LINE, MUTED, as_lines
from alignment.formats.pictures.wrapping import wrapped
from alignment.script.outline import Outline, Row
from alignment.script.structure import Edge, Event, Loop, Script

FONT_SIZE, LINE_HEIGHT, CHARACTERS_A_LINE = 10, 11, 27
BOX_WIDTH, BOX_PADDING, COLUMN_GAP = 152, 8, 8
ROW_GAP, FORK_GAP, SCENE_GAP = 16, 26, 8
NAME_WIDTH, CHARACTERS_OF_NAME = 104, 16
LOOP_STEP, LOOP_ROOM = 10, 40
MARGIN, ARROW = 8, 5
REMARK_WIDTH = 31
PLATE = "#d8dfe8"

Point = tuple[float, float]


class Spot(NamedTuple):
    row: int
    column: int


class Arrow(NamedTuple):
    before: Event
    after: Event
    spots: tuple[Spot, ...]
    """Its two ends, and between them the rows that it passes in an empty lane."""


class CorePicture:
    def __init__(
        self, script: Script, events: list[Event], remarks: Mapping[str, Sequence[str]]
    ) -> None:
        self._script, self.events = script, events
        self._remarks = {
            event.id: [x for one in remarks.get(event.id, ()) for x in wrapped(one, REMARK_WIDTH)]
            for event in events
        }
        self._outline = Outline(script, events)
        self._rows = self._outline.rows
        self._spots = {
            event.id: Spot(number, column)
            for number, row in enumerate(self._rows)
            for column, event in row.columns.items()
        }
        self._lines = {event.id: _lines(event, script) for event in events}
        self._heights = [self._height(row) for row in self._rows]
        gaps = (_gap(upper, lower) for upper, lower in pairwise(self._rows))
        self._tops = [*accumulate((h + gap for h, gap in zip(self._heights, gaps)), initial=0)]  # noqa: B905
        self._arrows = self._distinct(self._routes())

    @property
    def edges(self) -> list[Edge]:
        """The arrows, in the order of their ids."""
        return [Edge(a.id, b.id, self._outline.count(a, b)) for a, b, _ in self._arrows]

    def graph(self, caption: str) -> pygraphviz.AGraph:
        graph = pygraphviz.AGraph(directed=True, strict=False, name="script", layout="nop2")
        graph.graph_attr.update(fontname=FONT, fontsize=8, fontcolor=MUTED, pad=0.1, labeljust="l")
        graph.graph_attr.update(label=caption and f"<{caption}>")
        graph.node_attr.update(
            shape="box", fontname=FONT, fontsize=FONT_SIZE, fontcolor=INK, margin=0
        )
        graph.edge_attr.update(color=MUTED, arrowsize=ARROW / 10, fontname=FONT, fontsize=8)
        names = {event.id: f"event-{index}" for index, event in enumerate(self.events)}
        for event in self.events:
            graph.add_node(names[event.id], id=names[event.id], **self._box(event))
        self._add_bands(graph, names)
        for index, arrow in enumerate(self._arrows):
            ends = names[arrow.before.id], names[arrow.after.id]
            graph.add_edge(*ends, id=f"edge-{index}", **self._line(arrow))
        for index, (first, last, loop) in enumerate(self._loops()):
            ends = names[self._leftmost(last).id], names[self._leftmost(first).id]
            graph.add_edge(*ends, id=f"loop-{index}", **self._loop_line(first, last, index, loop))
        return graph

    def key(self) -> Iterator[str]:
        """A sentence for each sign that this picture uses."""
        if any(self._remarks.values()):
            yield "Red marks where the groups differ."
        if any(len(row.columns) > 1 and not row.is_fork for row in self._rows):
            yield "Boxes in one frame have no usual order."
        if not all(self._outline.is_before(one.before, one.after) for one in self._arrows):
            yield "A dashed arrow is an order that varies, or that few give."
        if any(self._loops()):
            yield "A loop counts the sequences that say to repeat."

    def _height(self, row: Row) -> int:
        lines = max(len(self._lines[e.id] + self._remarks[e.id]) for e in row.columns.values())
        return lines * LINE_HEIGHT + BOX_PADDING

    def _routes(self) -> Iterator[Arrow]:
        """Each track runs down the spine, and through its own lane in a fork."""
        for track in range(max(len(self._script.tracks), 1)):
            spots = [Spot(n, track if row.is_fork else 0) for n, row in enumerate(self._rows)]
            stops = [(n, e) for n, column in spots if (e := self._rows[n].columns.get(column))]
            for (start, before), (end, after) in pairwise(stops):
                yield Arrow(before, after, tuple(spots[start : end + 1]))

    def _distinct(self, arrows: Iterator[Arrow]) -> list[Arrow]:
        """Tracks that go from one event to the same next one share the first one's arrow."""
        first_of: dict[tuple[str, str], Arrow] = {}
        for arrow in arrows:
            first_of.setdefault((arrow.before.id, arrow.after.id), arrow)
        return list(first_of.values())

    def _loops(self) -> Iterator[tuple[int, int, Loop]]:
        """Each loop that holds a shown event, with its first and last row."""
        ids = [event.id for event in self._script.events]
        for loop in self._script.loops:
            start, end = sorted(map(ids.index, (loop.first, loop.last)))
            inside = ids[start : end + 1]
            if rows := [self._spots[id].row for id in inside if id in self._spots]:
                yield min(rows), max(rows), loop

    def _leftmost(self, row: int) -> Event:
        return self._rows[row].columns[min(self._rows[row].columns)]

    def _box(self, event: Event) -> dict[str, object]:
        row, column = self._spots[event.id]
        size = {"width": BOX_WIDTH / 72, "height": self._heights[row] / 72}
        place = {"pos": _points([(_x(column), self._middle(row))])}
        look = box_look(event, self._script, self._lines[event.id], self._remarks[event.id])
        return look | size | place

    def _add_bands(self, graph: pygraphviz.AGraph, names: dict[str, str]) -> None:
        columns = [spot.column for one in self._arrows for spot in one.spots]
        right = _x(max([0, *columns, *(s.column for s in self._spots.values())])) + BOX_WIDTH / 2
        loops = sum(1 for _ in self._loops())
        left = -BOX_WIDTH / 2 - NAME_WIDTH - (loops and LOOP_ROOM + loops * LOOP_STEP)
        for scene, run in groupby(range(len(self._rows)), lambda row: self._rows[row].scene):
            rows, holder = list(run), graph
            members = {n: [names[e.id] for e in self._rows[n].columns.values()] for n in rows}
            if scene:
                look = self._band(scene.label, rows, left, right + MARGIN)
                inside = [name for some in members.values() for name in some]
                holder = graph.add_subgraph(inside, f"cluster-scene-{rows[0]}", **look)
            for row in (n for n in rows if len(members[n]) > 1 and not self._rows[n].is_fork):
                holder.add_subgraph(members[row], f"cluster-row-{row}", **self._plate(row))

    def _band(self, name: str, rows: Sequence[int], left: float, right: float) -> dict[str, object]:
        top, bottom = self._tops[rows[0]] - MARGIN, self._bottom(rows[-1]) + MARGIN
        room = int(bottom - top) // LINE_HEIGHT
        lines = as_lines(wrapped(name, CHARACTERS_OF_NAME, room))
        return _area("scene", BAND, left, top, right, bottom) | {
            "label": lines and f"<<b>{lines}</b>>",
            "lp": _points([(left + NAME_WIDTH / 2, (top + bottom) / 2)]),
            "fontsize": FONT_SIZE,
            "fontcolor": INK,
        }

    def _plate(self, row: int) -> dict[str, object]:
        half, right = BOX_WIDTH / 2 + 3, _x(len(self._rows[row].columns) - 1)
        area = _area("free", PLATE, -half, self._tops[row] - 3, right + half, self._bottom(row) + 3)
        return area | {"label": "", "color": LINE, "fillcolor": PLATE, "penwidth": 0.6}

    def _line(self, arrow: Arrow) -> dict[str, object]:
        """It bends only in the gaps between rows."""
        points: list[Point] = [(_x(arrow.spots[0].column), self._bottom(arrow.spots[0].row))]
        for spot in arrow.spots[1:]:
            (x, y), is_end = points[-1], spot == arrow.spots[-1]
            to_x, to_y = _x(spot.column), self._tops[spot.row] - ARROW * is_end
            points += [(x, to_y), (to_x, y), (to_x, to_y)]
            points += [] if is_end else [(to_x, to_y), *2 * [(to_x, self._bottom(spot.row))]]
        lanes = [spot.column for spot in arrow.spots if self._rows[spot.row].is_fork]
        is_steady = self._outline.is_before(arrow.before, arrow.after)
        return {
            "pos": f"e,{_points([(points[-1][0], points[-1][1] + ARROW), *points])}",
            "arrowhead": "normal" if is_steady else "empty",
            "style": "solid" if is_steady else "dashed",
            "class": " ".join(["steady" if is_steady else "loose", *map(track_class, lanes[:1])]),
            "color": track_colours(lanes[0])[0] if lanes else MUTED,
        }

    def _loop_line(self, first: int, last: int, index: int, loop: Loop) -> dict[str, object]:
        start, end = (
            (_x(min(self._rows[row].columns)) - BOX_WIDTH / 2, self._middle(row) + offset)
            for row, offset in ((last, 5), (first, -5))
        )
        x = -BOX_WIDTH / 2 - LOOP_STEP * (index + 1.5)
        corners = [start, (x, start[1]), (x, end[1]), (end[0] - ARROW, end[1])]
        straight = [point for a, b in pairwise(corners) for point in (a, b, b)]
        return {
            "pos": f"e,{_points([end, start, *straight])}",
            "label": f"repeat\\n({loop.count})",
            "lp": _points([(x - 16, (start[1] + end[1]) / 2)]),
            "fontcolor": MUTED,
            "class": "loop",
        }

    def _middle(self, row: int) -> float:
        return self._tops[row] + self._heights[row] / 2

    def _bottom(self, row: int) -> float:
        return self._tops[row] + self._heights[row]


def _lines(event: Event, script: Script) -> list[str]:
    """The label's lines, with room for a track's letter before them and the support after."""
    beside = len(support_of(event, script)) + 2 * (event.id in script.track_of)
    return wrapped(event.label, CHARACTERS_A_LINE + 2 - beside)


def _gap(upper: Row, lower: Row) -> int:
    gap = FORK_GAP if upper.is_fork != lower.is_fork else ROW_GAP
    return max(gap, ROW_GAP + SCENE_GAP) if upper.scene != lower.scene else gap


def _x(column: int) -> float:
    return column * (BOX_WIDTH + COLUMN_GAP)


def _points(points: Sequence[Point]) -> str:
    """In Graphviz, `y` runs upwards."""
    return " ".join(f"{x:g},{-y:g}" for x, y in points)


def _area(kind: str, colour: str, *sides: float) -> dict[str, object]:
    left, top, right, bottom = sides
    corners = _points([(left, bottom), (right, top)]).replace(" ", ",")
    return {"bb": corners, "style": "rounded,filled", "color": colour, "class": kind}
