"""The first prompt: the induced events with their wordings, for the model to group afresh."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from alignment.revision.listing import Listing
from alignment.script.structure import Script
from loomcore.chat.prompts import Name, Prompt, quoted, shaped
from loomcore.messages.refusal import Refusal

MAX_EVENTS, MAX_TRACKS, MAX_CUES = 500, 6, 40
LINE_RANGE = re.compile(r"\s*([0-9]{1,6})\s*(?:-\s*([0-9]{1,6})\s*)?")

TASK = """
People wrote down the steps of an everyday activity. A program has sorted their distinct wordings \
into lettered groups, roughly in the order in which they happen. It makes mistakes: it cuts one \
event into several groups, lumps two events together, and puts single lines in the wrong group. \
Read every line, and regroup them into the activity's events, as an expert who builds a script of \
paraphrase sets would.

What is one event:
- All lines that describe the same step of the activity, however they are worded, from whoever's \
side, and in whatever detail. Take mailing a parcel: "pay the postage", "swipe your card" and \
"hand over the cash" are one event. So are "put the book in the box", "add padding" and "pack it".
- Lines that do the same to different things of one kind, or by different means, are one event. A \
rare detail or variant of a common event belongs to that event.
- Steps are different events if they achieve different things and many people would write both, \
one after the other: "go to the post office", "enter" and "wait in line", or "get the box", "pack \
it" and "tape it shut". Don't merge them into phases.
- The same words may be two events at two points of the activity. The order of the groups tells.
- A line with two steps in it belongs to the main one, or else to the first.
- A line has no event only if it is not a step of this activity, or if nothing else is like it.
An activity mostly has 15 to 25 common events, and some rare ones.

List the events in the order in which they happen. Each takes whole groups, by letter, and single \
lines from any other group, by number or range. A line that is named leaves its group. Give each \
group to one event, the one that most of its lines belong to. Name each event with a short, plain \
verb phrase in the language of the lines, such as "pay the postage", and no two alike.

Then say whether people do the activity in clearly different ways, which exclude each other and \
change several of its steps, such as mailing at the counter or at a machine. Each must be taken by \
a twentieth of the people or more. A choice within one step is not such a way, nor is an optional \
part. Many activities have none: then leave "tracks" empty. If there are some, name each, and list \
the words or phrases from the lines that give it away. Mark one as "usual" if whoever doesn't give \
a way away most likely takes it. The program's guess at ways, if it has one, may be wrong.
"""
SETTLED = "Keep each group that is marked as settled whole, and apart from the other settled ones."
GRANULARITY = "The researcher wants {} events than usual, about as many as there are groups."
FORM = """
"events": [{"name": "pay the postage", "groups": ["C", "F"], "lines": [7, "31-35"]}],
"no_event": {"groups": [], "lines": [12]},
"tracks": [{"name": "at a machine", "words": ["kiosk", "touch screen"], "usual": false}]
"""


class Way(NamedTuple):
    """A track, as the words that give it away."""

    name: str
    words: tuple[str, ...]
    is_usual: bool


@dataclass(frozen=True)
class Regrouping:
    """The model's view. An event is known by its index in `names`, and None is no event."""

    names: tuple[str, ...]
    of_group: Mapping[str, int | None]
    """By the id of the script's event. One that the reply passes over is missing."""
    of_line: Mapping[int, int | None]
    """The lines that were named singly, by index."""
    ways: tuple[Way, ...]


class _Members(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    groups: list[str] = []
    lines: list[str] = []


class _Event(_Members):
    name: Name


class _Track(BaseModel):
    name: Name
    words: list[Name] = Field([], max_length=MAX_CUES)
    usual: bool = False


class _Reply(BaseModel):
    events: list[_Event] = Field(min_length=1, max_length=MAX_EVENTS)
    no_event: _Members = _Members()
    tracks: list[_Track] = Field([], max_length=MAX_TRACKS)


def regrouping_prompt(script: Script, listing: Listing, settled: set[str]) -> Prompt[Regrouping]:
    """`settled` are the ids of the events that reviewers have named, confirmed or ordered."""
    return Prompt(
        "Regroup the wordings",
        "\n".join([TASK, *_wishes(script, settled)]),
        "\n".join(_rows(script, listing, settled)),
        FORM,
        partial(_read, listing),
        reply_tokens=300 + 25 * len(listing.groups) + len(listing.lines),
    )


def _wishes(script: Script, settled: set[str]) -> Iterator[str]:
    granularity = script.provenance.get("granularity", 1)
    if not isinstance(granularity, str) and granularity != 1:
        yield GRANULARITY.format("finer" if granularity > 1 else "coarser")
    if settled:
        yield SETTLED


def _rows(script: Script, listing: Listing, settled: set[str]) -> Iterator[str]:
    letter_of = {id: letter for letter, id in listing.groups.items()}
    supports = {event.id: event.support for event in script.events}
    yield f"Activity: {quoted(script.scenario)}, by {script.sequence_count} people"
    for track in script.tracks[:MAX_TRACKS]:
        own = ", ".join(filter(None, map(letter_of.get, track.events))) or "none"
        yield f"A guess at a way: {len(track.sequences)} people, whose own groups are {own}"
    for id, lines in groupby(enumerate(listing.lines, 1), lambda pair: pair[1].event):
        if id:
            mark = ", settled" if id in settled else ""
            yield f"\nGroup {letter_of[id]}, by {supports[id]} people{mark}"
        else:
            yield "\nIn no group"
        yield from (f"{number} {line.text}" for number, line in lines)


def _read(listing: Listing, fields: dict[str, Any]) -> Regrouping:
    reply = shaped(_Reply, fields)
    of_group: dict[str, int | None] = {}
    of_line: dict[int, int | None] = {}
    for index, members in [*enumerate(reply.events), (None, reply.no_event)]:
        where = '"no_event"' if index is None else f"Event {index + 1}"
        for letter in members.groups:
            if not (id := listing.groups.get(letter := letter.strip().upper())):
                raise Refusal(f"{where} names a group that the prompt doesn't list.")
            if of_group.setdefault(id, index) != index:
                raise Refusal(f"The group {letter} stands in two places.")
        for line in _numbers(members.lines, len(listing.lines), where):
            of_line.setdefault(line - 1, index)  # A line with two steps goes to its first.
    if 2 * len(of_group) < len(listing.groups) and 2 * len(of_line) < len(listing.lines):
        raise Refusal(f"It places only {len(of_group)} of the {len(listing.groups)} groups.")
    lines = enumerate(listing.lines)
    placed = sum(
        of_line.get(n, of_group.get(x.event, 0) if x.event else None) is not None for n, x in lines
    )
    if 2 * placed < sum(bool(line.event) for line in listing.lines):
        raise Refusal(f"It gives an event to only {placed} of the {len(listing.lines)} lines.")
    names = tuple(event.name for event in reply.events)
    if len({name.casefold() for name in names}) < len(names):
        raise Refusal("Two of its events have the same name.")
    return Regrouping(names, of_group, of_line, tuple(_ways(reply.tracks, listing)))


def _numbers(given: list[str], last: int, where: str) -> Iterator[int]:
    for one in dict.fromkeys(given):
        found = LINE_RANGE.fullmatch(one)
        start, end = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 1 <= start <= end <= last:
            raise Refusal(f"{where} names a line that isn't among the prompt's 1 to {last}.")
        yield from range(start, end + 1)


def _ways(tracks: list[_Track], listing: Listing) -> Iterator[Way]:
    """A word that no line has is dropped, so that a reply can't probe the withheld answers."""
    listed = "\n".join(line.text for line in listing.lines)
    for track in tracks:
        words = (word for word in map(str.lower, track.words) if word in listed)
        yield Way(track.name, tuple(words), track.usual)
