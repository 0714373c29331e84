"""Choosing the wordings that a model sees. Their size has a limit, however many steps there are."""

import zlib
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, count, product
from string import ascii_uppercase

from acquisition.corpus.records import StepKey
from alignment.script.structure import Script
from loomcore.chat.prompts import estimate_tokens, quoted
from loomcore.language.words import plain

MAX_TOKENS = 10_000
"""All wordings of 100 usual sequences fit."""
TOKENS_A_LINE = 1
MAX_LINE_LENGTH = 160


@dataclass(frozen=True, slots=True)
class Line:
    """A wording, and the steps of one event that have it."""

    text: str
    event: str | None
    steps: tuple[StepKey, ...]


@dataclass(frozen=True)
class Listing:
    """The lines in the script's order. A line's number is its index plus 1."""

    lines: tuple[Line, ...]

    @cached_property
    def groups(self) -> dict[str, str]:
        """The id of the event that each letter stands for."""
        events = dict.fromkeys(line.event for line in self.lines if line.event)
        return dict(zip(letters(), events, strict=False))


def list_wordings(script: Script, hidden: Container[StepKey]) -> Listing:
    """Every event gets its commonest line, and then a share by its size."""
    ranked = sorted(_with_priority(_lines_by_event(script, hidden)), key=lambda pair: pair[0])
    sizes = accumulate(estimate_tokens(line.text) + TOKENS_A_LINE for _, line in ranked)
    chosen = [line for (_, line), size in zip(ranked, sizes, strict=True) if size <= MAX_TOKENS]
    place = {event.id: number for number, event in enumerate(script.events)}
    # In the alphabet's order, the lines of one verb stand together.
    chosen.sort(key=lambda line: (place.get(line.event or "", len(place)), line.text))
    return Listing(tuple(chosen))


def shown(text: str) -> str:
    return quoted(plain(text))[:MAX_LINE_LENGTH]


def letters() -> Iterator[str]:
    """A to Z, and then AA, AB and so on."""
    return ("".join(some) for size in count(1) for some in product(ascii_uppercase, repeat=size))


def _lines_by_event(script: Script, hidden: Container[StepKey]) -> dict[str | None, list[Line]]:
    steps: dict[tuple[str | None, str], list[StepKey]] = defaultdict(list)
    texts = {text: shown(text) for text in {step.text for step, _ in script.placements()}}
    for step, event in script.placements():
        if step.key not in hidden and texts[step.text]:
            steps[event.id if event else None, texts[step.text]].append(step.key)
    lines = defaultdict(list)
    for (id, text), keys in steps.items():
        lines[id].append(Line(text, id, tuple(keys)))
    return lines


def _with_priority(
    lines: Mapping[str | None, list[Line]],
) -> Iterator[tuple[tuple[float, int], Line]]:
    for own in lines.values():
        size = sum(len(line.steps) for line in own)
        own.sort(key=lambda line: (-len(line.steps), zlib.crc32(line.text.encode()), line.text))
        yield from (((rank / size, -size), line) for rank, line in enumerate(own))
