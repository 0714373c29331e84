"""Drawing a script: its core by default, or its full graph. Time runs downwards."""

import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from acquisition.corpus.records import is_model_written
from alignment.formats.pictures.boxes import track_colours, track_letter
from alignment.formats.pictures.core import CorePicture
from alignment.formats.pictures.full import full_graph
from alignment.formats.pictures.graphviz import as_text, render
from alignment.script import thinning
from alignment.script.outline import core_events, core_support
from alignment.script.structure import Script
from loomcore.messages.refusal import unknown
from loomcore.messages.wording import counted

PICTURE_FORMATS = ("dot", "svg", "png", "pdf")
CHARACTERS_OF_CAPTION = 92
RARE_EVENTS_NAMED = 3
LINE_END = '<br align="left"/>'


@dataclass(frozen=True)
class Detail:
    """How much of a script a picture shows. A limit that isn't given suits the script."""

    full: bool = False
    min_support: int | None = None
    min_count: int | None = None
    """The least count of an edge in the full graph."""
    kept: Collection[str] = ()
    """The ids of events that are shown however rare they are."""


class Picture:
    """In its SVG, the nth of `events` has the id `event-n`, and the nth of `edges` has `edge-n`."""

    def __init__(self, script: Script, detail: Detail) -> None:
        self._script, self._core = script, None
        usual = 0 if detail.full else core_support(script)
        self.min_support = usual if detail.min_support is None else detail.min_support
        if detail.full:
            self._shown = thinning.without_rare_events(script, self.min_support, detail.kept)
            usual = thinning.readable_count(self._shown)
            self.min_count = usual if detail.min_count is None else detail.min_count
            self.events = list(self._shown.events)
            self.edges = list(thinning.strong_edges(self._shown, self.min_count))
        else:
            self._core = CorePicture(script, core_events(script, self.min_support, detail.kept))
            self.events, self.edges, self.min_count = self._core.events, self._core.edges, 0

    def draw(self, format: str, *, with_caption: bool = True) -> bytes:
        if format not in PICTURE_FORMATS:
            raise unknown("picture format", format, PICTURE_FORMATS)
        caption = "".join(line + LINE_END for line in self._caption()) if with_caption else ""
        if core := self._core:
            return render(lambda: core.graph(caption), format, "nop2")
        return render(lambda: full_graph(self._shown, self.edges, caption), format)

    def _caption(self) -> Iterator[str]:
        for index, track in enumerate(self._script.tracks):
            name = (
                f'<font color="{track_colours(index)[0]}"><b>Track {track_letter(index)}</b></font>'
            )
            yield f"{name}: {as_text(track.label)} ({counted(len(track.sequences), 'sequence')})"
        for sentences in (self._contents(), self._key()):
            yield from map(as_text, textwrap.wrap(" ".join(sentences), CHARACTERS_OF_CAPTION))

    def _contents(self) -> Iterator[str]:
        script, shown = self._script, {event.id for event in self.events}
        sequences = {step.sequence for step, _ in script.placements()}
        kind = "core script" if self._core else "full graph"
        yield f'The {kind} of "{script.scenario}", from {counted(len(sequences), "sequence")}.'
        if by_model := sum(map(is_model_written, sequences)):
            yield f"Model-written: {by_model} of the {len(sequences)} sequences."
        rare = sorted((e for e in script.events if e.id not in shown), key=lambda e: -e.support)
        if rare:
            named = ", ".join(f'"{event.label}"' for event in rare[:RARE_EVENTS_NAMED])
            yield f"Left out: {len(rare)} of {len(script.events)} events, each in fewer than"
            more = ", and others" if len(rare) > RARE_EVENTS_NAMED else ""
            yield f"{counted(self.min_support, 'sequence')} ({named}{more})."
        if script.unassigned:
            yield f"In no event: {counted(len(script.unassigned), 'step')}."

    def _key(self) -> Iterator[str]:
        tracks = ", or of its track's" if self._script.tracks else ""
        yield f"Numbers count sequences. A white box is in fewer than half of them{tracks}."
        yield "On one grey plate: no usual order."
        if self._core:
            yield "Dotted arrow: the order varies, or few name both events."
        elif self.min_count:
            fixed = ", and those that a reviewer fixed" if self._script.fixed_orders else ""
            yield f"Of the edges below {self.min_count}, only each event's best are shown{fixed}."


def draw(script: Script, format: str, *, full: bool = False) -> bytes:
    """Draw the core script with a caption, or with `full` every event and the order among them."""
    return Picture(script, Detail(full)).draw(format)
