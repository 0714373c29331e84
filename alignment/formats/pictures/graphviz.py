"""Calling Graphviz, and the look that all pictures share."""

import html
import os
import re
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import pygraphviz

from acquisition.corpus.cleaning import one_line
from alignment.formats.pictures.wrapping import is_right_to_left, isolated

INK, MUTED, LINE, TINT, BAND = "#1e293b", "#64748b", "#94a3b8", "#e0e7ff", "#eef2f6"
ACCENT = "#4f46e5"
FONT = "Helvetica,Arial,sans-serif"

# Graphviz keeps global state, and the web server has threads.
_graphviz = threading.Lock()


def render(build: Callable[[], pygraphviz.AGraph], format: str, layout: str = "dot") -> bytes:
    """Build and lay out a graph. All use of Graphviz goes through here, to hold its lock."""
    with _graphviz:
        _load_fonts()
        picture: bytes = build().draw(format=format, prog=layout)
    return _undated(picture) if format == "pdf" else picture


def _undated(pdf: bytes) -> bytes:
    """Blank the date, so that one graph gives the same bytes. Spaces keep the file's offsets."""
    return re.sub(rb"/CreationDate \(D:[^)]*\)", lambda date: b" " * len(date[0]), pdf)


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


def as_lines(lines: Sequence[str]) -> str:
    """The markup for a label's lines. Each runs in the direction of the whole, even a number."""
    escaped = map(as_text, lines)
    return "<br/>".join(map(isolated, escaped) if is_right_to_left("".join(lines)) else escaped)


def as_text(label: str) -> str:
    """Escape a label, in which Graphviz would read markup and backslash codes."""
    return html.escape(one_line(label)).replace("\\", "\\\\")
