"""Placing new people's steps in a norm, each sequence by itself.

A step is placed by its words. Order only settles between events that the words leave open, as
"get in the car" opens or ends a trip. So a step in the wrong place isn't explained away.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from acquisition.corpus.records import SequenceRecord
from alignment.scores.networks import networks_for
from alignment.scores.norm import Flags, Norm, sequence_language
from alignment.scores.placement import PlacedSequence, Placement
from alignment.scores.readings import Reader, StepReading, Wording
from alignment.script.loops import is_repetition
from loomcore.language.arrays import floats, one_thread
from loomcore.language.encoder import Encoder
from loomcore.language.languages import SEVERAL, base_of
from loomcore.language.steps.encoder import for_steps
from loomcore.messages.progress import Progress, no_progress
from loomcore.messages.refusal import Refusal

RIVAL_ODDS, ERROR_COST = 0.1, 0.5
"""Order settles among events with these odds against the best. An error costs this in log odds."""
ECHO_COSINE = 0.75
"""A step this like an earlier one of its sequence says nearly the same."""
STEPS_AT_ONCE = 2000

Entry = tuple[SequenceRecord, str | None]
"""A sequence, and its id in the norm if it is one of the norm's own."""
Found = tuple[StepReading, int | None]
"""What a step's words say, and its second event."""


class Placer:
    def __init__(self, norm: Norm, encoder: Encoder) -> None:
        if not norm.numbers:
            raise Refusal("The script has no events, so nothing can be scored against it.")
        self.norm, self._encoder = norm, encoder
        self._ids, self._language = list(norm.numbers), base_of(norm.script.language)
        self._readers: dict[str, Reader] = {}

    def place(
        self, sequences: Sequence[SequenceRecord], report: Progress = no_progress
    ) -> list[PlacedSequence]:
        """Places each as a new person's. One of the norm's own is placed without itself."""
        return self._place([(one, self.norm.recognise(one)) for one in sequences], report)

    def place_own(self, report: Progress = no_progress) -> list[PlacedSequence]:
        return self._place([(one, one.id) for one in self.norm.sequences], report)

    def _place(self, entries: Sequence[Entry], report: Progress) -> list[PlacedSequence]:
        placed: list[PlacedSequence] = []
        with one_thread():
            for batch in _batches(entries):
                report(len(placed) / len(entries), "Placing steps")
                wordings = [self._wordings(*entry) for entry in batch]
                found = self._read([one for some in wordings for one in some])
                for (record, id), some in zip(batch, wordings, strict=True):
                    placements = self._decide(record, [found[one] for one in some], id)
                    placed.append(PlacedSequence(record, placements, id))
        return placed

    def _wordings(self, record: SequenceRecord, in_norm: str | None) -> list[Wording]:
        language = sequence_language(record) or self._language
        return [Wording(step.text, language, in_norm) for step in record.steps]

    def _read(self, wordings: Sequence[Wording]) -> dict[Wording, Found]:
        """A language that isn't the norm's takes the encoder for several."""
        by_language: dict[str, list[Wording]] = {}
        for one in dict.fromkeys(wordings):
            shared = one.language if one.language == self._language else SEVERAL
            by_language.setdefault(shared, []).append(one)
        found: dict[Wording, Found] = {}
        for language, some in by_language.items():
            if language not in self._readers:
                encoder = for_steps(self._encoder, language)
                self._readers[language] = Reader(self.norm, encoder, networks_for(language))
            steps = self._readers[language].read(some)
            seconds = self._readers[language].second_events(steps)
            found |= zip(some, zip(steps, seconds, strict=True), strict=True)
        return found

    def _decide(
        self, record: SequenceRecord, found: Sequence[Found], in_norm: str | None
    ) -> tuple[Placement, ...]:
        readings = [reading for reading, _ in found]
        are_loops = [is_repetition(step.text) for step in record.steps]
        events = [
            [] if is_loop else [event for event in (reading.main, second) if event is not None]
            for (reading, second), is_loop in zip(found, are_loops, strict=True)
        ]
        _settle(events, readings, self.norm.standard(in_norm).fixed)
        return tuple(map(self._placement, events, readings, are_loops, _are_echoes(readings)))

    def _placement(
        self, events: list[int], reading: StepReading, is_loop: bool, is_echo: bool
    ) -> Placement:
        """A step that only says to repeat others has no event, and is no intrusion."""
        whole = reading.whole
        if events:
            chance = max(float(one.chances[events[0]]) for one in (whole, *reading.clauses))
            also = self._ids[events[1]] if len(events) > 1 else None
            return Placement(self._ids[events[0]], also, False, round(chance, 2), is_echo)
        if reading.is_strange and not is_loop:
            return Placement(is_intrusion=True, confidence=round(whole.strangeness, 2))
        chance = max(1 - float(whole.chances.sum()), 0) * (1 - whole.strangeness)
        return Placement(confidence=1.0 if is_loop else round(chance, 2))


def _batches(entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    batch, steps = list[Entry](), 0
    for entry in entries:
        batch.append(entry)
        if (steps := steps + len(entry[0].steps)) >= STEPS_AT_ONCE:
            yield batch
            batch, steps = [], 0
    if batch:
        yield batch


def _settle(events: list[list[int]], readings: Sequence[StepReading], fixed: Flags) -> None:
    """Moves each step that has rivals to the one that is likeliest where the step stands."""
    doubts = []
    for step, (named, reading) in enumerate(zip(events, readings, strict=True)):
        chances = reading.whole.chances
        if (
            len(named) == 1
            and len(close := np.flatnonzero(chances >= RIVAL_ODDS * chances.max())) > 1
        ):
            doubts.append((step, close, np.log(chances[close])))
    for step, close, log_chances in doubts * 2:
        earlier = list({named[0] for named in events[:step] if named})
        later = list({named[0] for named in events[step + 1 :] if named})
        errors = fixed[close][:, earlier].sum(axis=1) + fixed[later][:, close].sum(axis=0)
        events[step] = [int(close[(log_chances - ERROR_COST * errors).argmax()])]


def _are_echoes(readings: Sequence[StepReading]) -> list[bool]:
    """Whether each step is like an earlier one, or like one of that one's clauses."""
    if not readings:
        return []
    parts = [(n, x.vector) for n, one in enumerate(readings) for x in (one.whole, *one.clauses)]
    owners, vectors = map(np.array, zip(*parts, strict=True))
    are_alike = floats([one.whole.vector for one in readings]) @ vectors.T >= ECHO_COSINE
    echoes: list[bool] = (are_alike & (owners < np.arange(len(readings))[:, None])).any(1).tolist()
    return echoes
