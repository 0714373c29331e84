"""The look of an event's box, in both pictures."""

from collections.abc import Sequence
from string import ascii_uppercase

from alignment.formats.pictures.graphviz import ACCENT, LINE, MUTED, TINT, as_lines
from alignment.script.structure import Event, Script

TRACK_COLOURS = (
    ("#0369a1", "#bae6fd"),
    ("#b45309", "#fef3c7"),
    ("#be185d", "#fce7f3"),
    ("#57534e", "#e7e5e4"),
)
"""A line's colour and a fill's. Green is left to the events that a reviewer has confirmed."""
REMARK = "#b91c1c"


def track_letter(index: int) -> str:
    """It tells the tracks apart on grey paper too."""
    return ascii_uppercase[index] if index < len(ascii_uppercase) else str(index + 1)


def track_colours(index: int) -> tuple[str, str]:
    return TRACK_COLOURS[index % len(TRACK_COLOURS)]


def track_class(index: int) -> str:
    """The workbench colours the SVG by its classes, to suit its theme."""
    return f"track-{index % len(TRACK_COLOURS)}"


def support_of(event: Event, script: Script) -> str:
    """A track's own event counts within the track: "14/16"."""
    if event.id not in script.track_of:
        return str(event.support)
    holders, size = _within_its_track(event, script)
    return f"{holders}/{size}"


def _within_its_track(event: Event, script: Script) -> tuple[int, int]:
    sequences = script.tracks[script.track_of[event.id]].sequences
    return len(event.holders.intersection(sequences)), len(sequences)


def box_look(
    event: Event, script: Script, lines: Sequence[str], remarks: Sequence[str] = ()
) -> dict[str, object]:
    """A box is filled if most sequences hold its event, or most of those in the event's track.

    `remarks` are further lines, which mark the box out.
    """
    line, fill, mark, is_usual = LINE if event.optional else ACCENT, TINT, "", not event.optional
    classes = []
    if (index := script.track_of.get(event.id)) is not None:
        (line, fill), (holders, size) = track_colours(index), _within_its_track(event, script)
        mark = f'<font color="{line}"><b>{track_letter(index)}</b></font>  '
        is_usual = 2 * holders >= size
        classes = [track_class(index)]
    text = f'{mark}{as_lines(lines)}  <font color="{MUTED}">{support_of(event, script)}</font>'
    look: dict[str, object] = {
        "label": f"<{text}>",
        "style": "rounded,filled",
        "color": line,
        "fillcolor": fill if is_usual else "white",
        "class": " ".join([*classes, "usual" if is_usual else "optional"]),
    }
    if remarks:
        below = f'<br/><font color="{REMARK}" point-size="9">{as_lines(remarks)}</font>'
        look |= {"label": f"<{text}{below}>", "color": REMARK, "penwidth": 2}
    return look
