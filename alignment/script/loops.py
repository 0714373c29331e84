"""Finding loops in the steps that only say to repeat others, such as "repeat steps 4-6"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median_high, median_low
from typing import NamedTuple

from alignment.script.order import CORE_SHARE
from alignment.script.other_loops import is_other_repetition, other_span
from alignment.script.structure import Description, Event, Loop

MIN_SHARE = 0.03
NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
NUMBER = rf"(?:[0-9]{{1,3}}|{'|'.join(NUMBER_WORDS)})"
REPEATED = rf"""\s*(?:$|[^\w\s]|{NUMBER}\b|[0-9]|\w+ing\b
    |(?:it|this|that|these|those)\b(?!\s(?:back|aloud|to)\b)
    |(?:\w+\s){{0,2}}(?:steps?|process|procedure|same|above|cycle|motion|action|times)\b
    |(?:for|with|until|till|if|as|on|in|from|through|once|twice|again|when)\b)"""
"""What may follow "repeat". To repeat "the vows" or "your order" is to say it again: an event."""
REPETITION = re.compile(
    rf"""\W*(?:(?:if|when|once)\b[^,;]{{,60}}?,?\s)?(?:(?:and|then|now|i|you|we|just|keep)\s)*
    (?:repeat(?:s|ing)?\b{REPEATED}
    |(?:continue|redo|go\sback\sto|return\sto)\s(?:with\s|from\s)?steps?\s\#?{NUMBER}\b
    |continue\s(?:(?:this|the)\s)?(?:process\s)?(?:until|till)\b(?!\s\w+\s(?:reach|arrive|get|see))
    |do\s(?:this|that|it|the\ssame)\s(?:again|until|for\s(?:all|each|every)|.{{,15}}\btimes)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
SPAN = re.compile(
    rf"(?:steps?|repeat)\s+#?({NUMBER})\b(?!\s*(?:(?:-|to|or)\s*{NUMBER}\s+)?(?:more|times|x\b))"
    rf"(?:\s*(?:[-\u2013,&]|to|through|thru|and)\s*#?({NUMBER})\b)*",
    re.IGNORECASE,
)

Span = tuple[int, int, set[str]]
"""A loop's first and last event, and the sequences that name it."""


class Repetition(NamedTuple):
    """What one step repeats, by the index of the events."""

    sequence: str
    first: int | None
    """None where the step gives no numbers."""
    last: int


def is_repetition(text: str) -> bool:
    return bool(REPETITION.match(text)) or is_other_repetition(text)


def find_loops(
    events: Sequence[Event], unassigned: Iterable[Description], sequence_count: int
) -> tuple[Loop, ...]:
    """The loops that enough sequences name in unassigned steps. `events` are in script order."""
    if not (steps := [step for step in unassigned if is_repetition(step.text)]):
        return ()
    paths: dict[str, dict[int, int]] = defaultdict(dict)
    for index, event in enumerate(events):
        for step in event.descriptions:
            paths[step.sequence][step.position] = index
    waiting = [found for step in steps if (found := _repetition(step, paths[step.sequence]))]
    loops = []
    while waiting:
        first, last = _usual_span(waiting, events)
        near = [one for one in waiting if _overlaps(one, first, last)]
        waiting = [one for one in waiting if not _overlaps(one, first, last)]
        if len(writers := {one.sequence for one in near}) >= MIN_SHARE * sequence_count:
            loops.append((first, last, writers))
    joined = _joined(sorted(loops), [e.support >= CORE_SHARE * sequence_count for e in events])
    return tuple(Loop(events[a].id, events[b].id, len(writers)) for a, b, writers in joined)


def _joined(loops: Iterable[Span], is_core: Sequence[bool]) -> list[Span]:
    """Those who say "repeat" one event later than the others mean the same loop."""
    joined: list[Span] = []
    for first, last, writers in loops:
        if joined and first == last and not any(is_core[joined[-1][1] + 1 : last]):
            joined[-1] = joined[-1][0], max(joined[-1][1], last), joined[-1][2] | writers
        else:
            joined.append((first, last, writers))
    return joined


def _repetition(step: Description, path: dict[int, int]) -> Repetition | None:
    earlier = {position: path[position] for position in sorted(path) if position < step.position}
    if span := SPAN.search(step.text) if REPETITION.match(step.text) else other_span(step.text):
        low, high = (_value(number) for number in (span[1], span[2] or span[1]))
        if named := [event for position, event in earlier.items() if low <= position <= high]:
            return Repetition(step.sequence, named[0], max(named))
    return Repetition(step.sequence, None, [*earlier.values()][-1]) if earlier else None


def _value(number: str) -> int:
    # Without regard to case, some letters of other languages match too.
    words = (re.fullmatch(word, number, re.IGNORECASE) for word in NUMBER_WORDS)
    return next((value for value, found in enumerate(words, 1) if found), None) or int(number)


def _usual_span(repetitions: Sequence[Repetition], events: Sequence[Event]) -> tuple[int, int]:
    """The middle one's end. The start is that of those who gave numbers, or else the end too."""
    last = median_high(one.last for one in repetitions)
    firsts = [one.first for one in repetitions if one.first is not None and one.first <= last]
    return median_low(firsts or [last]), last


def _overlaps(one: Repetition, first: int, last: int) -> bool:
    return one.last >= first and (one.last if one.first is None else one.first) <= last
