"""Collecting a file's steps, in any order, into sequences."""

from dataclasses import dataclass, field

from acquisition.corpus.cleaning import MAX_STEPS_IN_SEQUENCE
from acquisition.corpus.lists import is_json
from acquisition.corpus.records import SequenceRecord, StepRecord
from loomcore.messages.refusal import Place


@dataclass(slots=True)
class SequenceDraft:
    scenario: str
    id: str
    source_id: str
    steps: dict[int, StepRecord] = field(default_factory=dict)
    last_position: int = 0
    is_verbatim: bool = False
    """Whether its steps are known to be as they were written, whatever they look like."""
    writer_ids: tuple[str, ...] = ()

    def add(self, step: StepRecord, place: Place) -> None:
        if is_json(step.text) and not self.is_verbatim:
            raise place.refusal("A step is raw JSON. Give JSON a cell or a file of its own.")
        if self.steps.setdefault(step.position, step) != step:
            raise place.refusal(
                f'Sequence "{self.id}" of "{self.scenario}" already has another step at position '
                f"{step.position}. Give each step its own position, and each sequence its own id."
            )
        if len(self.steps) > MAX_STEPS_IN_SEQUENCE:
            raise place.refusal(
                f'Sequence "{self.id}" is over the limit of {MAX_STEPS_IN_SEQUENCE} steps. '
                "Give each person's steps their own sequence id."
            )
        self.last_position = step.position

    def finish(self) -> SequenceRecord:
        steps = tuple(self.steps[position] for position in sorted(self.steps))
        return SequenceRecord(self.scenario, self.id, steps, self.source_id, self.writer_ids)
