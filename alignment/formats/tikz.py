"""A picture as a LaTeX document with one TikZ picture, which can be pasted into a paper."""

from collections.abc import Iterable, Iterator

from alignment.formats.diagram import Area, Arrow, Box, Diagram, Point
from alignment.formats.latex import as_text, document
from alignment.formats.pictures.boxes import track_colours
from alignment.formats.pictures.graphviz import ACCENT, BAND, INK, LINE, MUTED, TINT

SCALE = 0.8
"""At this, three boxes and a scene's name are about as wide as a page."""
COLOURS = {"Ink": INK, "Muted": MUTED, "Line": LINE, "Accent": ACCENT, "Tint": TINT, "Band": BAND}
OPENING = r"""\begin{tikzpicture}[x=1pt, y=1pt, text=scriptInk,
  font=\sffamily\fontsize{8}{9}\selectfont,
  event/.style 2 args={draw=scriptLine, fill=white, rounded corners=3pt, align=center,
    inner sep=1pt, minimum width=#1pt, minimum height=#2pt},
  usual/.style={draw=scriptAccent, fill=scriptTint},
  track/.style={draw=scriptTrack#1},
  usual in track/.style={track=#1, fill=scriptFill#1},
  arrow/.style={-latex, draw=scriptMuted},
  loose/.style={densely dashed},
  scene/.style={fill=scriptBand, rounded corners=4pt},
  frame/.style={draw=scriptLine, fill=scriptLine!25, rounded corners=4pt, very thin},
  remark/.style={font=\sffamily\fontsize{6.5}{8}\selectfont, align=center, inner sep=0pt}]"""


def tikz(diagram: Diagram) -> bytes:
    shapes = [
        *(line for area in diagram.areas for line in _area(area)),
        *map(_box, diagram.boxes),
        *(line for arrow in diagram.arrows for line in _arrow(arrow)),
        r"% In a paper, delete this last node and give its words to \caption.",
        r"\node[remark, align=left, anchor=north west, yshift=-8pt]"
        " at (current bounding box.south west) {%",
        *(f"  {_text([line])}\\\\" for line in diagram.caption[:-1]),
        f"  {_text(diagram.caption[-1:])}}};",
    ]
    picture = [*_colours(diagram), OPENING, *(f"  {one}" for one in shapes), r"\end{tikzpicture}"]
    return document("\n".join(picture)).encode()


def _colours(diagram: Diagram) -> Iterator[str]:
    colours = dict(COLOURS)
    for box in diagram.boxes:
        if box.track is not None:
            line, fill = track_colours(box.track)
            colours |= {f"Track{box.letter}": line, f"Fill{box.letter}": fill}
    for name, colour in colours.items():
        yield rf"\definecolor{{script{name}}}{{HTML}}{{{colour[1:].upper()}}}%"


def _area(area: Area) -> Iterator[str]:
    corners = " rectangle ".join(map(_point, area.corners))
    yield rf"\path[{'scene' if area.is_scene else 'frame'}] {corners};"
    if area.label_at:
        look = r"align=center, node font=\bfseries" if area.is_scene else "remark"
        yield rf"\node[{look}] at {_point(area.label_at)} {{{_text(area.lines)}}};"


def _box(box: Box) -> str:
    look = ["event={{{}}}{{{}}}".format(*map(_length, box.size))]
    words = rf"{_text(box.lines)}\enspace\textcolor{{scriptMuted}}{{{box.support}}}"
    if box.letter:
        look.append(f"{'usual in track' if box.is_usual else 'track'}={box.letter}")
        words = rf"\textcolor{{scriptTrack{box.letter}}}{{\textbf{{{box.letter}}}}}\enspace{words}"
    elif box.is_usual:
        look.append("usual")
    return rf"\node[{', '.join(look)}] ({box.name}) at {_point(box.centre)} {{{words}}};"


def _arrow(arrow: Arrow) -> Iterator[str]:
    look = ["arrow", *["loose"] * arrow.is_loose]
    look += [f"line width={arrow.width * SCALE / 2:.2f}pt"] if arrow.width != 1 else []
    yield rf"\draw[{', '.join(look)}] {_path(arrow)};"
    if arrow.label_at:
        yield rf"\node[remark] at {_point(arrow.label_at)} {{{_text(arrow.lines)}}};"


def _path(arrow: Arrow) -> str:
    """A straight arrow names its boxes, so that it follows them when they are moved."""
    if len({round(x) for x, _ in (arrow.before.centre, *arrow.curve, arrow.after.centre)}) == 1:
        return f"({arrow.before.name}) -- ({arrow.after.name})"
    start, *rest = map(_point, arrow.curve)
    pieces = zip(rest[::3], rest[1::3], rest[2::3], strict=True)
    return start + "".join(
        f" -- {end}" if arrow.is_loop else f" .. controls {one} and {other} .. {end}"
        for one, other, end in pieces
    )


def _text(lines: Iterable[str]) -> str:
    return r"\\".join(f"{{{as_text(line)}}}" for line in lines)


def _point(point: Point) -> str:
    return "({},{})".format(*map(_length, point))


def _length(points: float) -> str:
    return f"{round(points * SCALE, 1):g}"
