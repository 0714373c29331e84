"""Small inputs for induction, and ways to read its results."""

import random
import zlib

import numpy as np

from acquisition.corpus.records import SequenceRecord, StepRecord
from alignment.script.structure import Description, Event


class WordEncoder:
    """Needs no model: texts are alike as far as they share words."""

    revision = "words"

    def encode(self, texts):
        vectors = np.array([sum(map(self._word, text.split() or [""])) for text in texts])
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

    def _word(self, word):
        return np.random.default_rng(zlib.crc32(word.encode())).standard_normal(96)


def sequences_of(texts):
    return [
        SequenceRecord("test", str(id), tuple(StepRecord(*step) for step in enumerate(steps, 1)))
        for id, steps in enumerate(texts, 1)
    ]


def events_of(paths):
    """Each path is a sequence, and each of its letters a step of the event with that id."""
    steps = [
        Description(str(number), position, letter)
        for number, path in enumerate(paths)
        for position, letter in enumerate(path, 1)
    ]
    letters = sorted({step.text for step in steps})
    return [Event(id, id, tuple(step for step in steps if step.text == id)) for id in letters]


def write_sequences(events, count, seed=0):
    """Each writer picks one wording of each event."""
    choose = random.Random(seed).choice
    return [[choose(wordings) for wordings in events] for _ in range(count)]


def event_ids(script):
    """By step, with None for the unassigned."""
    return {step.key: event and event.id for step, event in script.placements()}


def wordings(script):
    return [{step.text for step in event.descriptions} for event in script.events]


def followers(script):
    """For each event, those that a path leads to. It relies on the events being in order."""
    later = {event.id: set() for event in script.events}
    for event in reversed(script.events):
        for edge in script.edges:
            if edge.before == event.id:
                later[event.id] |= {edge.after, *later[edge.after]}
    return later
