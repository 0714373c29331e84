"""What a norm's steps say about where a text belongs. Order plays no part.

Every cue is a sum or a maximum over the norm's steps, so one writer's can be taken out exactly.
"""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from alignment.induction.default.evidence import highest
from alignment.induction.default.placing import Choices
from alignment.script.structure import Script
from loomcore.language.arrays import TINY, Floats, Indices, floats
from loomcore.language.cues import Cues
from loomcore.language.encoder import Encoder
from loomcore.language.words import FUNCTION_WORDS, folded_words, plain

CHOICES = 5
"""How many of the likest events each text is set against."""
SAMPLE_STEPS, MIN_STEPS_OF_EVENT = 1500, 8
"""A larger norm speaks through a sample of its sequences, with more steps of its rare events."""
MIN_HOLDERS = 2
"""Induction needs so many sequences for an event, so without one of them there would be none."""
MIN_LENGTH = 4
"""Fewer steps than this to a sequence are a hand-written script's, and count as fewer people."""
SHARPNESS = 10
STEM_LETTERS = 5
STRANGER = -1
"""The writer of a text that isn't the norm's own."""


class Example(NamedTuple):
    """A step of the norm. An unassigned one has the number after the last event's."""

    event: int
    writer: int
    text: str


class Findings(NamedTuple):
    choices: Choices
    """The cues for each text's likest events."""
    strangeness: Cues
    """The cues for whether it belongs to the activity at all."""


def examples_of(script: Script, writers: dict[str, int]) -> list[Example]:
    """The norm's steps. An event that has none is known by its label, which is nobody's."""
    groups = [*(event.descriptions for event in script.events), script.unassigned]
    steps = [Example(n, writers[x.sequence], x.text) for n, some in enumerate(groups) for x in some]
    empty = ((n, event.label) for n, event in enumerate(script.events) if not event.descriptions)
    steps += (Example(n, len(writers), label.replace("_", " ")) for n, label in empty)
    return [one._replace(text=plain(one.text)) for one in steps]


def sample_of(examples: Sequence[Example]) -> list[Example]:
    """Whole sequences by lot, so that the events keep their shares. A usual norm is drawn whole."""
    by_writer, by_event = defaultdict(list), defaultdict[int, list[Example]](list)
    for one in examples:
        by_writer[one.writer].append(one)
    drawn = 0
    for writer in sorted(by_writer, key=lambda number: zlib.crc32(b"%d" % number)):
        has_room, drawn = drawn < SAMPLE_STEPS, drawn + len(by_writer[writer])
        for one in by_writer[writer]:
            if has_room or len(by_event[one.event]) < MIN_STEPS_OF_EVENT:
                by_event[one.event].append(one)
    return [one for event in sorted(by_event) for one in by_event[event]]


class Evidence:
    """Arrays have a column for each event, and a last one for the unassigned steps.

    Tables by writer have a last row of zeros, which STRANGER selects.
    """

    def __init__(self, sample: Sequence[Example], event_count: int, encoder: Encoder) -> None:
        events = np.array([one.event for one in sample])
        self._rows = {x: row for row, x in enumerate(dict.fromkeys(x.writer for x in sample))}
        self._writers = self._rows_of([one.writer for one in sample])
        self._vectors = encoder.encode([one.text for one in sample])
        self._bounds = list(pairwise(np.searchsorted(events, np.arange(event_count + 2))))
        self._members = floats(events == np.arange(event_count + 1)[:, None])
        own = floats(self._writers == np.arange(len(self._rows) + 1)[:, None])
        self._sizes = self._members.sum(axis=1) - own @ self._members.T
        holds = own @ self._members.T > 0
        self._is_open = (self._sizes > 0) & ~(holds & (holds.sum(axis=0) <= MIN_HOLDERS))
        self._lengths = self._lengths_of_totals(own)
        self._words = Words(sample, self._writers, event_count + 1)

    def about(self, texts: Sequence[str], vectors: Floats, writers: Sequence[int]) -> Findings:
        """Sets each text against the norm without the steps of its own writer."""
        rows = self._rows_of(writers)
        sizes = self._sizes[rows]
        every = self._vector_cues(vectors, rows)
        by_words, about_text = self._words.cues(texts, rows, sizes)
        writing = np.minimum(len(self._rows) - (rows != STRANGER), sizes.sum(axis=1) / MIN_LENGTH)
        people = writing.clip(1)[:, None]
        every |= by_words | {"size": np.log1p(sizes), "share": sizes / people}
        about_text |= {
            "people": np.log(people),
            "nearest": every["best"].max(axis=1, keepdims=True),
            "nearest_centre": every["centre"][:, :-1].max(axis=1, keepdims=True),
            "usual": (every["mean"] * sizes).sum(axis=1, keepdims=True)
            / sizes.sum(axis=1, keepdims=True).clip(1),
            "density": np.log(np.exp(every["near"]).sum(axis=1, keepdims=True) / people),
            "unassigned": every["sharp_share"][:, -1:],
        }
        is_open = self._is_open[rows, :-1]
        likeness = np.where(is_open, (every["best"] + every["centre"])[:, :-1], -3)
        events = highest(floats(likeness), CHOICES)
        cues = {name: np.take_along_axis(cue, events, axis=1) for name, cue in every.items()}
        for name in ("best", "centre", "mean"):
            cues[f"{name}_behind"] = cues[name].max(axis=1, keepdims=True) - cues[name]
        chosen = np.take_along_axis(is_open, events, axis=1)
        return Findings(Choices(events, chosen, cues | about_text, is_open.shape[1]), about_text)

    def _vector_cues(self, vectors: Floats, rows: Indices) -> dict[str, Floats]:
        cosines = self._vectors @ vectors.T
        own = np.nonzero(self._writers[:, None] == rows)
        cosines[own] = 0
        totals = (self._members @ cosines).T
        best = np.stack([cosines[a:b].max(axis=0, initial=0) for a, b in self._bounds], axis=1)
        nearness = np.exp(SHARPNESS * (cosines - 1), out=cosines)
        nearness[own] = 0
        soft = (self._members @ nearness).T
        sharp = (self._members @ (nearness * nearness * nearness)).T
        return {
            "best": best,
            "mean": totals / self._sizes[rows].clip(1),
            "centre": totals / self._lengths[rows],
            "near": np.log(soft + TINY),
            "soft_share": soft / (soft.sum(axis=1, keepdims=True) + 1e-30),
            "sharp_share": sharp / (sharp.sum(axis=1, keepdims=True) + 1e-30),
        }

    def _lengths_of_totals(self, own: Floats) -> Floats:
        """The length of the sum of each event's vectors, without each writer's."""
        totals = ((1 - own[:, a:b]) @ self._vectors[a:b] for a, b in self._bounds)
        return np.stack([np.linalg.norm(one, axis=1) for one in totals], axis=1).clip(TINY)

    def _rows_of(self, writers: Sequence[int]) -> Indices:
        return np.array([self._rows.get(writer, STRANGER) for writer in writers])


class Words:
    """How many steps of each event use each word, in all and by writer."""

    def __init__(self, sample: Sequence[Example], writers: Indices, columns: int) -> None:
        """Row 0 stays empty, for the words that nobody used."""
        self._rows: dict[tuple[int | None, str], int] = {}
        cells = [
            (self._rows.setdefault((whose, stem), len(self._rows) + 1), one.event)
            for one, writer in zip(sample, writers.tolist(), strict=True)
            for stem in _stems(one.text)
            for whose in (None, writer)
        ]
        self._counts = np.zeros((len(self._rows) + 1, columns), np.float32)
        np.add.at(self._counts, tuple(np.transpose(cells)), 1)

    def cues(
        self, texts: Sequence[str], writers: Indices, sizes: Floats
    ) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """The cues for each text and event, and those for each text alone."""
        stems = list(map(_stems, texts))
        lengths = np.array([len(some) for some in stems])
        uses = [(w, stem) for w, some in zip(writers.tolist(), stems, strict=True) for stem in some]
        counts = self._counts[[self._rows.get((None, stem), 0) for _, stem in uses]]
        counts -= self._counts[[self._rows.get(use, 0) for use in uses]]
        totals, starts = counts.sum(axis=1, keepdims=True), np.cumsum(lengths) - lengths
        telling, used = counts / (totals + 1), counts / (np.repeat(sizes, lengths, axis=0) + 1)

        def mean(values: Floats) -> Floats:
            return floats(np.add.reduceat(values, starts) / lengths[:, None])

        by_event = {
            "telling_words": mean(telling),
            "used_words": mean(used),
            "key_word": np.maximum.reduceat(telling * used, starts),
        }
        return by_event, {
            "known_words": mean(floats(totals > 0)),
            "commonest_word": np.log1p(np.maximum.reduceat(totals, starts)),
            "wordiness": floats(np.log(lengths))[:, None],
        }


def _stems(text: str) -> list[str]:
    """The beginnings of a text's telling words. There is always one."""
    words = folded_words(text) or [text]
    telling = [word for word in words if word not in FUNCTION_WORDS] or words
    return list(dict.fromkeys(word[:STEM_LETTERS] for word in telling))
