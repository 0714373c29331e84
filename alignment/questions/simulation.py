"""A reviewer who answers from gold labels, for measuring the queue."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import count

from acquisition.corpus.records import SequenceRecord, StepKey
from alignment.decisions.deciding import decide
from alignment.decisions.working import Working
from alignment.questions.forecast import Weights
from alignment.questions.question import Question
from alignment.questions.queue import Queue
from alignment.questions.space import StepSpace
from alignment.script.scoring import names_an_event
from alignment.script.structure import Script

QuestionOrder = Callable[[Queue, Container[str]], Iterable[Question]]
"""Takes the queue and the marks of the skipped questions."""


class GoldReviewer:
    """Says yes if the commonest label among the examples is the same on both sides.

    The first example wins a tie. Labels that name no event count as none.
    """

    def __init__(self, gold: Sequence[SequenceRecord]) -> None:
        self._labels = {
            StepKey(sequence.id, step.position): step.event
            for sequence in gold
            for step in sequence.steps
            if names_an_event(step.event)
        }

    def answer(self, left: Iterable[StepKey], right: Iterable[StepKey]) -> bool | None:
        """None, for a skip, if either side has no label."""
        one, other = self.label(left), self.label(right)
        return one == other if one and other else None

    def label(self, steps: Iterable[StepKey]) -> str | None:
        labels = Counter(filter(None, map(self._labels.get, steps)))
        return max(labels, key=labels.__getitem__, default=None)


def simulate(
    script: Script,
    space: StepSpace,
    reviewer: GoldReviewer,
    weights: Weights | None = None,
    ask: QuestionOrder = Queue.questions,
) -> Iterator[Working]:
    """The script after each answer, for as long as there is a question to answer."""
    working, skipped, new_id = Working(script), set[str](), _id_maker(script)
    for number in count(1):
        for question in ask(Queue(working, space, weights), skipped):
            if (same := reviewer.answer(question.left, question.right)) is not None:
                break
            skipped.update(question.marks)
        else:
            return
        working = decide(working, question.edit(same=same), number, new_id).working
        yield working


def _id_maker(script: Script) -> Callable[[str], str]:
    taken, serials = {event.id for event in script.events}, count(1)
    return lambda prefix: next(id for n in serials if (id := f"{prefix}{n}") not in taken)
