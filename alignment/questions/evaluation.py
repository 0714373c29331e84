"""Measuring the queue with a simulated reviewer, who answers from a scenario's gold labels."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import NamedTuple

from acquisition.corpus.contents import Corpus
from acquisition.corpus.records import SequenceRecord, StepKey
from alignment.decisions.decision import decide
from alignment.decisions.working import WorkingScript
from alignment.induction.pipeline import induce_script
from alignment.questions.candidates import Weights
from alignment.questions.queue import Question, Queue
from alignment.questions.space import StepSpace, wordings_of
from alignment.script.scoring import ScriptScores, names_an_event, score_script
from alignment.script.structure import Script
from loomcore.language.encoder import Encoder
from loomcore.messages.progress import Progress, no_progress

QuestionOrder = Callable[[Queue, Container[str]], Iterable[Question]]
"""It gives the questions to ask, from the queue and the marks of the skipped questions."""


class ReviewResult(NamedTuple):
    script: Script
    answers: int
    before: ScriptScores
    after: ScriptScores


class GoldReviewer:
    """A reviewer who says yes if the commonest label of the examples is the same on both sides.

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
        """Whether both sides have one label. None is a skip, where either side has no label."""
        one, other = self.label(left), self.label(right)
        return one == other if one and other else None

    def label(self, steps: Iterable[StepKey]) -> str | None:
        labels = Counter(filter(None, map(self._labels.get, steps)))
        return max(labels, key=labels.__getitem__, default=None)


def labelled_scenarios(corpus: Corpus) -> list[list[SequenceRecord]]:
    labelled = [
        found.sequences
        for found in corpus.scenarios
        if any(step.event for sequence in found.sequences for step in sequence.steps)
    ]
    if not labelled:
        raise corpus.scenarios[0].place.refusal(
            'No step has a gold event. Add a column "event" that names the event of each '
            "labelled step."
        )
    return labelled


def evaluate_review(
    gold: Sequence[SequenceRecord], encoder: Encoder, answers: int, report: Progress = no_progress
) -> ReviewResult:
    """Scores an induced script before and after some answers. Only the reviewer sees labels."""
    report(0, "Inducing the script")
    script = induce_script([_without_labels(sequence) for sequence in gold], encoder)
    before, given = score_script(script, gold), 0
    states = simulate(
        script, StepSpace(wordings_of(script), encoder, script.language), GoldReviewer(gold)
    )
    for given, working in enumerate(islice(states, answers), 1):
        report(given / answers, "Answering questions")
        script = working.script
    return ReviewResult(script, given, before, score_script(script, gold))


def simulate(
    script: Script,
    space: StepSpace,
    reviewer: GoldReviewer,
    weights: Weights | None = None,
    ask: QuestionOrder = Queue.questions,
) -> Iterator[WorkingScript]:
    """Yields the script after each answer, for as long as there is a question to answer."""
    working, skipped, new_id = WorkingScript(script), set[str](), _id_maker(script)
    while True:
        for question in ask(Queue(working, space, weights), skipped):
            if (same := reviewer.answer(question.left, question.right)) is not None:
                break
            skipped.update(question.marks)
        else:
            return
        working = decide(working, question.edit(same=same), new_id).working
        yield working


def _id_maker(script: Script) -> Callable[[str], str]:
    taken, serials = {event.id for event in script.events}, count(1)
    return lambda prefix: next(id for n in serials if (id := f"{prefix}{n}") not in taken)


def _without_labels(sequence: SequenceRecord) -> SequenceRecord:
    return replace(sequence, steps=tuple(replace(step, event="") for step in sequence.steps))
