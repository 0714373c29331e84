"""Steps, sequences and links, as files hold them and engines take them."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

MODEL_WRITTEN = "model-written"
"""The start of a model-written sequence's id, so that every format carries the mark."""


def is_model_written(sequence_id: str) -> bool:
    return sequence_id.casefold().startswith(MODEL_WRITTEN)


class StepKey(NamedTuple):
    """The name of one step within a scenario."""

    sequence: str
    position: int

    def __str__(self) -> str:
        return f"step {self.position} of sequence {self.sequence}"


@dataclass(frozen=True, slots=True)
class StepRecord:
    position: int
    text: str
    event: str = ""
    """The event that a labelled reference gives this step. Induction never reads it."""


class Origin(NamedTuple):
    """Where a sequence was read, and what it is called there. A project stores none of it."""

    file: str
    spot: str
    """Such as "line-4"."""
    ids: tuple[str, ...] = ()
    """Its cell in each of the file's columns of ids, if the file has no sequence ids."""
    sequence: str = ""
    """Its sequence id in the file."""
    read_as: str = ""
    """The id that it has in the corpus."""


@dataclass(frozen=True, slots=True)
class SequenceRecord:
    scenario: str
    id: str
    steps: tuple[StepRecord, ...]
    """The steps in order of position. Positions may have gaps."""
    source_id: str = ""
    """What its file calls it: `id`, a digest of a platform's id, or nothing."""
    writer_ids: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """Each id that its file gave the writer or the answer. A project stores only digests."""
    file_mark: str = field(default="", compare=False, repr=False)
    """Tells its file from others, in which a short id such as 17 is another person's."""
    variables: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The values of the columns that were asked for. They are no part of its identity."""
    has_revoked: bool = field(default=False, compare=False, repr=False)
    """Whether its file says that the writer has taken back their consent to the variables."""
    origins: tuple[Origin, ...] = field(default=(), compare=False, repr=False)
    """One for each file that holds it."""


@dataclass(frozen=True, slots=True)
class LinkRecord:
    """One person's answer to: where does this step belong in the other sequence?

    With neither position, the answer is "nowhere".
    """

    scenario: str
    contributor: str
    step: StepKey
    other_sequence: str
    other_position: int | None = None
    after_position: int | None = None
    """The gap after this position, with 0 for the start."""

    def fits(self, steps: Container[tuple[str, int]], sequence_ids: Container[str]) -> bool:
        """Whether the steps and the sequence that it names exist."""
        target = self.after_position or None if self.other_position is None else self.other_position
        is_known = target is None or (self.other_sequence, target) in steps
        return is_known and self.step in steps and self.other_sequence in sequence_ids


@dataclass(frozen=True, slots=True)
class LabelRecord:
    """A labelled reference's event for a step."""

    scenario: str
    step: StepKey
    event: str
    text: str = ""
    """The step's text, if the file quotes it."""
