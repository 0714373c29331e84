"""A picture taken apart into boxes, arrows and areas, for the formats that Graphviz can't write.

It is read back from Graphviz's layout, so that all formats show the same. Lengths are in points,
and `y` runs upwards.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pygraphviz
from lxml import etree

from alignment.formats.drawing import Picture
from alignment.formats.pictures.boxes import support_of, track_letter
from alignment.formats.pictures.graphviz import render
from alignment.script.structure import Event, Script

DIRECTION_MARKS = re.compile("[\u200e\u2067\u2069]")

Point = tuple[float, float]
Shape = dict[str, Any]
"""A node, edge or cluster in Graphviz's JSON."""


class Box(NamedTuple):
    name: str
    """An id that is safe in any format, which that of an event from a file need not be."""
    event: Event
    lines: list[str]
    support: str
    track: int | None
    is_usual: bool
    centre: Point
    size: Point

    @property
    def letter(self) -> str:
        return "" if self.track is None else track_letter(self.track)


class Arrow(NamedTuple):
    before: Box
    after: Box
    is_loop: bool
    is_loose: bool
    width: float
    curve: list[Point]
    """Its start, and then two control points and an end for each piece."""
    lines: list[str]
    label_at: Point | None


class Area(NamedTuple):
    """A scene, or a frame around events that have no usual order."""

    is_scene: bool
    label: str
    lines: list[str]
    label_at: Point | None
    corners: list[Point]
    boxes: list[Box]


class Diagram:
    def __init__(self, script: Script, picture: Picture) -> None:
        self._script, self._events = script, picture.events
        laid_out = picture.draw("dot").decode()
        graph = json.loads(render(lambda: pygraphviz.AGraph(string=laid_out), "json0", "nop2"))
        shapes = graph.get("objects", [])
        self._boxes = {one["_gvid"]: self._box(one) for one in shapes if "pos" in one}
        self.boxes = sorted(self._boxes.values(), key=_reading_order)
        shown = (one for one in graph.get("edges", []) if one.get("style") != "invis")
        self.arrows = [self._arrow(one) for one in shown]
        areas = (self._area(one) for one in shapes if one["name"].startswith("cluster"))
        self.areas = sorted(areas, key=lambda area: (not area.is_scene, -area.corners[1][1]))
        self.caption = [line for line in _lines(graph["label"]) if line]

    def _box(self, node: Shape) -> Box:
        event = self._events[index := int(node["name"].removeprefix("event-"))]
        return Box(
            f"n{index + 1}",
            event,
            _lines(node["label"], without="font"),
            support_of(event, self._script),
            self._script.track_of.get(event.id),
            "usual" in node["class"].split(),
            _points(node["pos"])[0],
            (72 * float(node["width"]), 72 * float(node["height"])),
        )

    def _arrow(self, edge: Shape) -> Arrow:
        tip, *curve = _points(edge["pos"])
        return Arrow(
            self._boxes[edge["tail"]],
            self._boxes[edge["head"]],
            edge.get("class") == "loop",
            edge.get("style") == "dashed",
            float(edge.get("penwidth") or 1),
            [*curve[:-1], tip],
            (edge.get("label") or edge.get("xlabel", "")).replace("\\n", " ").split(),
            next(iter(_points(edge.get("lp") or edge.get("xlp", ""))), None),
        )

    def _area(self, cluster: Shape) -> Area:
        boxes = sorted(map(self._boxes.__getitem__, cluster["nodes"]), key=_reading_order)
        lines, is_scene = _lines(cluster.get("label", "")), cluster.get("class") == "scene"
        scenes = (one.label for one in self._script.scenes if boxes[0].event.id in one.events)
        label = next(scenes) if is_scene else " ".join(lines)
        label_at = next(iter(_points(cluster.get("lp", ""))), None) if label else None
        return Area(is_scene, label, lines, label_at, _points(cluster["bb"]), boxes)


def _reading_order(box: Box) -> Point:
    return -box.centre[1], box.centre[0]


def _points(text: str) -> list[Point]:
    numbers: Iterator[float] = map(float, re.findall(r"-?[\d.]+(?:e[-+]\d+)?", text))
    return list(zip(numbers, numbers, strict=True))


def _lines(markup: str, without: str = "") -> list[str]:
    """The plain lines of one of Graphviz's labels, less the text in the elements `without`."""
    broken = markup.replace("<br/>", "\n").replace("</tr>", "</tr>\n")
    label = etree.fromstring(f"<label>{broken}</label>")
    if without:
        etree.strip_elements(label, without, with_tail=False)
    text = etree.tostring(label, method="text", encoding="unicode").replace("\\\\", "\\")
    return [line.strip() for line in DIRECTION_MARKS.sub("", text).split("\n")]
