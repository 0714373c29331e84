"""The words under a picture: what it shows, how to read it, and what it leaves out."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from acquisition.corpus.records import is_model_written
from alignment.formats.pictures.boxes import track_colours, track_letter
from alignment.formats.pictures.graphviz import INK, as_text
from alignment.formats.pictures.wrapping import is_right_to_left, isolated, resumed, wrapped
from alignment.script.advice import REVISED_BY
from alignment.script.structure import Event, Script
from loomcore.language.words import is_unspaced
from loomcore.messages.wording import counted

CHARACTERS_A_LINE, CHARACTERS_OF_TITLE = 92, 70
RARE_EVENTS_NAMED = 3


def caption(
    script: Script, kind: str, shown: Sequence[Event], min_support: int, key: Iterable[str]
) -> str:
    """As Graphviz's markup. `key` has a sentence for each of this picture's own signs."""
    sequences = script.sequence_ids
    title = f"The {kind} of {_quoted(script.scenario)}, from {counted(len(sequences), 'sequence')}"
    lines = [
        *(f'<font point-size="10"><b>{x}</b></font>' for x in _lines([title], CHARACTERS_OF_TITLE)),
        *_tracks(script, shown),
        *_lines([*_numbers(script, shown), *key]),
        *_lines(_left_out(script, shown, min_support)),
    ]
    if by_model := sum(map(is_model_written, sequences)):
        lines.append(f"Model-written: {by_model} of the {len(sequences)} sequences.")
    for verb, name in (("Drafted", "language_model"), ("Revised", REVISED_BY)):
        if model := script.provenance.get(name):
            lines += _lines([f"{verb} by {model}."])
    rows = "".join(f'<tr><td align="left">{line}</td></tr>' for line in [" ", *lines])
    table = f'<table border="0" cellspacing="0" cellpadding="1">{rows}</table>'
    return f'<font color="{INK}">{table}</font>'


def _lines(sentences: Iterable[str], width: int = CHARACTERS_A_LINE) -> Iterator[str]:
    text = " ".join(sentences)
    lines = wrapped(text, width) if is_unspaced(text) else textwrap.wrap(text, width)
    return map(as_text, map(resumed, lines))


def _quoted(label: str) -> str:
    return f'"{_directed(label)}"'


def _directed(label: str) -> str:
    return isolated(label) if is_right_to_left(label) else label


def _tracks(script: Script, shown: Sequence[Event]) -> Iterator[str]:
    if script.tracks:
        rest = script.sequence_count - sum(len(track.sequences) for track in script.tracks)
        unknown = f" (not known for {counted(rest, 'sequence')})" if rest else ""
        yield f"Ways of doing it{unknown}:"
    drawn = {script.track_of.get(event.id) for event in shown}
    for index, track in enumerate(script.tracks):
        name = f'<font color="{track_colours(index)[0]}"><b>Track {track_letter(index)}</b></font>'
        boxless = "" if index in drawn else ", no box of its own"
        size = counted(len(track.sequences), "sequence")
        words = [_directed(track.label), f"({size}{boxless})"]
        first, *rest_of_label = _lines(words, CHARACTERS_OF_TITLE)
        yield from (f"{name}: {first}", *rest_of_label)


def _numbers(script: Script, shown: Sequence[Event]) -> Iterator[str]:
    has_own = any(event.id in script.track_of for event in shown)
    within = ", and a fraction those in its track" if has_own else ""
    yield f"A number counts the sequences that name an event{within}."
    yield "A box is white if fewer than half do."


def _left_out(script: Script, shown: Sequence[Event], min_support: int) -> Iterator[str]:
    ids = {event.id for event in shown}
    if rare := sorted((e for e in script.events if e.id not in ids), key=lambda e: -e.support):
        named = ", ".join(_quoted(event.label) for event in rare[:RARE_EVENTS_NAMED])
        more = ", and others" if len(rare) > RARE_EVENTS_NAMED else ""
        yield f"Left out: {len(rare)} of {len(script.events)} events, each in fewer than"
        yield f"{counted(min_support, 'sequence')} ({named}{more})."
    if script.unassigned:
        yield f"{counted(len(script.unassigned), 'step')} matched no event."
