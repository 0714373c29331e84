"""Drawing a script: its core by default, or its full graph. Time runs downwards."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from alignment.formats.pictures.caption import caption
from alignment.formats.pictures.core import CorePicture
from alignment.formats.pictures.full import full_graph
from alignment.formats.pictures.graphviz import render
from alignment.script import thinning
from alignment.script.outline import core_events, core_support
from alignment.script.structure import Script
from loomcore.messages.refusal import unknown

PICTURE_FORMATS = ("dot", "svg", "png", "pdf")


@dataclass(frozen=True)
class Detail:
    """How much of a script a picture shows. A limit that isn't given suits the script."""

    full: bool = False
    min_support: int | None = None
    min_count: int | None = None
    """The least count of an edge in the full graph."""
    kept: Collection[str] = ()
    """The ids of events that are shown however rare they are, as those of fixed orders are."""
    differences: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """How groups differ in some events, by id. The core shows those, with these words."""


class Picture:
    """In its SVG, the nth of `events` has the id `event-n`, and the nth of `edges` has `edge-n`."""

    def __init__(self, script: Script, detail: Detail) -> None:
        self._script, self._core = script, None
        kept = {*detail.kept, *detail.differences, *chain.from_iterable(script.fixed_orders)}
        support = 0 if detail.full else core_support(script)
        self.min_support = support if detail.min_support is None else detail.min_support
        if detail.full:
            self._shown = thinning.without_rare_events(script, self.min_support, kept)
            count = thinning.readable_count(self._shown)
            self.min_count = count if detail.min_count is None else detail.min_count
            self.events = list(self._shown.events)
            self.edges = list(thinning.strong_edges(self._shown, self.min_count))
        else:
            events = core_events(script, self.min_support, kept)
            self._core = CorePicture(script, events, detail.differences)
            self.events, self.edges, self.min_count = self._core.events, self._core.edges, 0

    def draw(self, format: str, *, with_caption: bool = True) -> bytes:
        if format not in PICTURE_FORMATS:
            raise unknown("picture format", format, PICTURE_FORMATS)
        words = self._caption() if with_caption else ""
        if core := self._core:
            return render(lambda: core.graph(words), format, "nop2")
        return render(lambda: full_graph(self._shown, self.edges, words), format)

    def _caption(self) -> str:
        kind = "core script" if self._core else "full graph"
        key = self._core.key() if self._core else self._full_key()
        return caption(self._script, kind, self.events, self.min_support, key)

    def _full_key(self) -> Iterator[str]:
        yield "Events on one grey band have no usual order."
        if self.min_count:
            fixed = ", and those that a reviewer fixed" if self._script.fixed_orders else ""
            yield f"Of the edges below {self.min_count}, only each event's best are shown{fixed}."


def draw(script: Script, format: str, *, full: bool = False) -> bytes:
    """Draw the core script with a caption, or with `full` every event and the order among them."""
    return Picture(script, Detail(full)).draw(format)
