"""A picture as a Mermaid flowchart, for Markdown files and wikis. Mermaid lays it out anew."""

import re
from collections.abc import Iterator
from unicodedata import category

from acquisition.corpus.cleaning import one_line
from alignment.formats.diagram import Area, Arrow, Box, Diagram
from alignment.formats.pictures.boxes import track_colours
from alignment.formats.pictures.graphviz import ACCENT, BAND, INK, LINE, TINT

HEAD = """\
---
config:
  flowchart: {wrappingWidth: 760, nodeSpacing: 20, padding: 8}
---
flowchart TD"""
INDENT = "    "


def mermaid(diagram: Diagram) -> bytes:
    lines = [*_shapes(diagram), *map(_arrow, diagram.arrows), *_anchors(diagram), *_looks(diagram)]
    return "".join([HEAD, *(f"\n{INDENT}{line}" for line in lines), "\n"]).encode()


def as_text(words: str) -> str:
    """Writes all marks as entity codes: even in quotes, Mermaid reads Markdown, HTML and TeX."""
    coded = (x if x in " ,'" or category(x)[0] in "LMN" else f"#{ord(x)};" for x in one_line(words))
    # Any line with "direction LR" in it is taken for that statement.
    return re.sub(r"(?<=direction) (?=[A-Z]{2})", "#32;", "".join(coded)) or " "


def _shapes(diagram: Diagram) -> Iterator[str]:
    """Scenes come first among the areas, so a frame opens within its scene."""
    depth = 0
    for box in diagram.boxes:
        for number, area in enumerate(diagram.areas, 1):
            if area.boxes[0] is box:
                yield f'{INDENT * depth}subgraph area{number} ["{as_text(area.label)}"]'
                depth += 1
        yield INDENT * depth + _box(box)
        for _ in (area for area in diagram.areas if area.boxes[-1] is box):
            depth -= 1
            yield f"{INDENT * depth}end"
    yield f'caption["{"<br/>".join(map(as_text, diagram.caption))}"]:::caption'


def _box(box: Box) -> str:
    letter = box.letter and f"<b>{box.letter}</b> "
    return f'{box.name}("{letter}{as_text(box.event.label)} · {box.support}"):::{_class(box)}'


def _arrow(arrow: Arrow) -> str:
    label = f'|"{" ".join(arrow.lines)}"|' if arrow.lines else ""
    return f"{arrow.before.name} {'-.->' if arrow.is_loose else '-->'}{label} {arrow.after.name}"


def _anchors(diagram: Diagram) -> Iterator[str]:
    """Unseen links keep a box that has no arrow in its row, and the caption at the bottom."""
    reached = {one.after.name for one in diagram.arrows if not one.is_loop}
    for box in diagram.boxes:
        higher = [one for one in diagram.boxes if one.centre[1] > box.centre[1]]
        if higher and box.name not in reached:
            above = next(one for one in higher if one.centre[1] == higher[-1].centre[1])
            yield f"{above.name} ~~~ {box.name}"
    yield from (f"{box.name} ~~~ caption" for box in diagram.boxes[-1:])


def _looks(diagram: Diagram) -> Iterator[str]:
    for name, box in {_class(box): box for box in diagram.boxes}.items():
        line = ACCENT if box.is_usual else LINE
        line, fill = (line, TINT) if box.track is None else track_colours(box.track)
        yield f"classDef {name} fill:{fill if box.is_usual else '#fff'},stroke:{line},color:{INK}"
    yield "classDef caption fill:none,stroke:none,font-size:12px"
    for number, area in enumerate(diagram.areas, 1):
        yield f"style area{number} fill:{BAND},stroke:{_edge_of(area)},color:{INK}"


def _edge_of(area: Area) -> str:
    return BAND if area.is_scene else LINE


def _class(box: Box) -> str:
    return ("usual" if box.is_usual else "optional") + box.letter
