"""Measuring what a number of answers does for a scenario that has gold labels."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from acquisition.corpus.gathering import Corpus
from acquisition.corpus.records import SequenceRecord
from alignment.induction.pipeline import induce_script
from alignment.questions.simulation import GoldReviewer, simulate
from alignment.questions.space import StepSpace, wordings_of
from alignment.script.scoring import ScriptScores, score_script
from alignment.script.structure import Script
from loomcore.language.encoder import Encoder
from loomcore.messages.progress import Progress, no_progress


class ReviewResult(NamedTuple):
    script: Script
    answers: int
    before: ScriptScores
    after: ScriptScores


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
    """Only the simulated reviewer is given the labels."""
    report(0, "Inducing the script")
    script = induce_script([_without_labels(sequence) for sequence in gold], encoder)
    before, given = score_script(script, gold), 0
    states = simulate(script, StepSpace(wordings_of(script), encoder), GoldReviewer(gold))
    for given, working in enumerate(islice(states, answers), 1):
        report(given / answers, "Answering questions")
        script = working.script
    return ReviewResult(script, given, before, score_script(script, gold))


def _without_labels(sequence: SequenceRecord) -> SequenceRecord:
    return replace(sequence, steps=tuple(replace(step, event="") for step in sequence.steps))
