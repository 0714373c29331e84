"""One question, and the edit that each answer makes."""

from dataclasses import dataclass

from acquisition.corpus.records import StepKey
from alignment.decisions.edits import Answer, Batch, Edit, Suggest
from alignment.decisions.statements import Keys
from alignment.questions.candidates import Change


@dataclass(frozen=True)
class Question:
    """Asks if `left` and `right` are one event. They are examples of `group` and of `target`."""

    kind: Change
    left: Keys
    right: Keys
    group: Keys
    """Similar steps that share an event, or are all unassigned."""
    target: Keys
    """The steps of an event, less the group."""
    refuge: StepKey | None
    """A group that leaves its event goes beside this step, or with None to a new event."""
    gain: float
    """What the answer is expected to add to B-cubed F1."""
    marks: tuple[str, ...]
    """The marks by which the queue knows a skipped question and its near repeats."""

    @property
    def id(self) -> str:
        return " ".join(self.marks)

    def edit(self, *, same: bool) -> Edit:
        """The edit for an answer. It binds the examples, and suggests that their group follow."""
        answer = Answer(
            kind="same" if same else "different", left=list(self.left), right=list(self.right)
        )
        spread = self._joining() if same else self._leaving()
        return Batch(edits=[answer, spread]) if spread else answer

    def _joining(self) -> Suggest | None:
        if self.kind != Change.MERGE and len(self.group) == len(self.left):
            return None
        # The examples of two events meet in the one that earlier decisions bind more steps to.
        steps = self.group + (self.target if self.kind == Change.MERGE else ())
        return Suggest(steps=list(steps), beside=self.right[0])

    def _leaving(self) -> Suggest | None:
        if self.kind != Change.SPLIT:
            return None
        return Suggest(steps=list(self.group), beside=self.refuge or self.left[0])
