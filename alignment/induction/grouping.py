"""What a method takes and gives: `group_steps(problem: Problem) -> Grouping`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acquisition.corpus.records import LinkRecord, SequenceRecord, StepKey
from alignment.script.constraints import Constraint
from alignment.script.grammar import languages_of
from loomcore.language.arrays import Floats, Indices
from loomcore.language.encoder import Encoder, Vectors
from loomcore.language.languages import common_language
from loomcore.language.words import plain
from loomcore.messages.progress import Progress, no_progress

UNASSIGNED = -1
TEXTS_BETWEEN_REPORTS = 2000
SHARE_SPENT_ENCODING = 0.7


def in_canonical_order(sequences: Iterable[SequenceRecord]) -> tuple[SequenceRecord, ...]:
    """Sorts by wording first, because a file without ids numbers its sequences by row."""
    filled = (sequence for sequence in sequences if sequence.steps)
    return tuple(sorted(filled, key=lambda one: ([step.text for step in one.steps], one.id)))


@dataclass(frozen=True)
class Problem:
    """One scenario's evidence. Arrays have a row for each step, sequence after sequence."""

    sequences: tuple[SequenceRecord, ...]
    encoder: Encoder
    granularity: float = 1.0
    links: Sequence[LinkRecord] = ()
    constraints: Sequence[Constraint] = ()
    """A method may take these as hints. They are enforced on its result either way."""
    report: Progress = no_progress
    given_language: str | None = None

    @cached_property
    def language(self) -> str:
        writings = ((step.text for step in one.steps) for one in self.sequences)
        return self.given_language or common_language(writings)

    @cached_property
    def languages(self) -> list[str]:
        """Each step's, without its region."""
        steps = [(one.id, step.text) for one in self.sequences for step in one.steps]
        of_sequence = languages_of(steps, self.language)
        return [of_sequence[sequence] for sequence, _ in steps]

    @cached_property
    def texts(self) -> list[str]:
        return [step.text for sequence in self.sequences for step in sequence.steps]

    @cached_property
    def rows(self) -> dict[StepKey, int]:
        keys = (StepKey(one.id, step.position) for one in self.sequences for step in one.steps)
        return {key: row for row, key in enumerate(keys)}

    @cached_property
    def lengths(self) -> Indices:
        return np.array([len(sequence.steps) for sequence in self.sequences])

    @cached_property
    def vectors(self) -> Vectors:
        texts = [plain(text) for text in self.texts]
        distinct = list(dict.fromkeys(texts))
        batches = []
        for start in range(0, len(distinct), TEXTS_BETWEEN_REPORTS):
            self.report(SHARE_SPENT_ENCODING * start / len(distinct), "Encoding steps")
            batches.append(self.encoder.encode(distinct[start : start + TEXTS_BETWEEN_REPORTS]))
        row_of = {text: row for row, text in enumerate(distinct)}
        return np.concatenate(batches)[[row_of[text] for text in texts]]


@dataclass(frozen=True)
class Grouping:
    """A method's result. Its arrays have a row for each step of the problem."""

    groups: Indices
    """Each step's group, as any number from 0, or UNASSIGNED."""
    probabilities: Floats | None = None
    """Steps by groups. What a row lacks to 1 is the probability of belonging to none."""
    also: Indices | None = None
    """The second group of a step that holds two events, or UNASSIGNED."""


def usable_links(
    links: Iterable[LinkRecord], sequences: Iterable[SequenceRecord]
) -> list[LinkRecord]:
    """The links whose steps exist. Callers report the rest as skipped."""
    steps = {StepKey(one.id, step.position) for one in sequences for step in one.steps}
    ids = {step.sequence for step in steps}
    return [link for link in links if link.fits(steps, ids)]
