"""Measures the question queue beside random questions, and prints the tables as Markdown.

    python -m benchmarks.review_queue [--answers N] [--repeats N]

SCRIPTLOOM_CORPORA names the folder that holds `bench/` and `descript/`.
The first run fits weights, which needs the `neural` extra.
"""

import time
from collections.abc import Container, Iterator, Sequence
from itertools import count
from typing import Annotated

import numpy as np
import typer

from alignment.decisions.realignment import realign
from alignment.decisions.working import WorkingScript
from alignment.questions.candidates import Weights
from alignment.questions.evaluation import QuestionOrder, simulate
from alignment.questions.queue import Question, Queue
from alignment.script.scoring import score_script
from alignment.script.structure import Script
from benchmarks.corpora import DESCRIPT_GOLD, corpora_folder, gold_cases
from benchmarks.induction_fitting.fits import Fits
from benchmarks.markdown import Cell, section
from benchmarks.review_queue_fit import ReviewTrial, fit_forecast, review_trials
from loomcore.messages.refusal import Refusal

MARKS = (0, 10, 25, 50, 100, 200, 400)


class ReviewRun:
    """One review of one scenario."""

    def __init__(
        self,
        trial: ReviewTrial,
        weights: Weights,
        answers: int,
        ask: QuestionOrder = Queue.questions,
    ) -> None:
        self.trial, self.weights, self.answers = trial, weights, answers
        self.curve = [self._score(trial.script)]
        """B-cubed F1 after each number of answers. It stays level once the questions run out."""
        self.milliseconds: list[float] = []
        self._last = WorkingScript(trial.script)
        states = simulate(trial.script, trial.space, trial.reviewer, weights, ask)
        for _ in range(answers):
            start = time.process_time()
            self._last = next(states, self._last)
            self.milliseconds.append(1000 * (time.process_time() - start))
            self.curve.append(self._score(self._last.script))

    def realigned(self) -> list[float]:
        """Score a realignment with the decisions alone, and with what they spread."""
        script = self.trial.fit.induce(self.trial.case, constraints=self._last.constraints)
        found = self.trial.fit.induce(self.trial.case, hints=self._last.constraints)
        serials = count(1)
        spread = realign(self._last, self._last, found, lambda _: f"new{next(serials)}")
        return [self._score(script), self._score(spread)]

    def _score(self, script: Script) -> float:
        return score_script(script, self.trial.case.sequences).bcubed_f1


def at_random(seed: int) -> QuestionOrder:
    generator = np.random.default_rng(seed)

    def ask(queue: Queue, skipped: Container[str]) -> Iterator[Question]:
        return queue.in_order(generator.permutation(len(queue.candidates.kind)), skipped)

    return ask


def by_scenario(runs: Sequence[ReviewRun], marks: Sequence[int]) -> str:
    rows = {run.trial.case.name: [run.curve[n] for n in marks] + run.realigned() for run in runs}
    rows["mean of DeScript's"] = np.mean([rows[name] for name in DESCRIPT_GOLD], axis=0).tolist()
    times = np.percentile([taken for run in runs for taken in run.milliseconds], [50, 95])
    return section(
        "B-cubed F1 by the number of answers",
        "Neither the scripts' weights nor the forecast are fitted on a gold scenario. Choosing "
        f"a question and applying its answer took {times[0]:.0f} ms of CPU time at the median, "
        f"and {times[1]:.0f} ms at the 95th percentile.",
        ["Scenario", *map(str, marks), "Realigned, decisions alone", "Realigned, with the spread"],
        ([name, *row] for name, row in rows.items()),
    )


def beside_random(runs: Sequence[ReviewRun], marks: Sequence[int], repeats: int) -> str:
    ours = np.mean([run.curve for run in runs], axis=0)
    curves = [
        ReviewRun(run.trial, run.weights, run.answers, at_random(seed)).curve
        for run in runs
        for seed in range(repeats)
    ]
    theirs = np.mean(curves, axis=0)

    def needed(score: float) -> Cell:
        return next((n for n, own in enumerate(ours) if own >= score), "more")

    return section(
        "Beside random questions",
        f"Means of DeScript's gold scenarios. Random questions ({repeats} runs a scenario) are "
        "drawn from the queue's candidates, and their answers are spread in the same way.",
        ["Answers", "Queue", "Random", "Answers that the queue needs for random's score"],
        ([n, float(ours[n]), float(theirs[n]), needed(theirs[n] - 1e-9)] for n in marks),
    )


def main(
    answers: Annotated[int, typer.Option(min=1, help="Answers for each scenario.")] = 100,
    repeats: Annotated[int, typer.Option(min=1, help="Runs with random questions.")] = 3,
) -> None:
    """Measure the question queue beside random questions."""
    try:
        fits = Fits(corpora_folder())
    except Refusal as refusal:
        raise SystemExit(str(refusal)) from refusal
    trials = review_trials(fits, gold_cases(corpora_folder()))
    weights = fit_forecast(review_trials(fits, fits.without_gold.real))
    runs = [ReviewRun(trial, weights, answers) for trial in trials]
    marks = [*(mark for mark in MARKS if mark < answers), answers]
    print(by_scenario(runs, marks), flush=True)
    descript = [run for run in runs if run.trial.case.name in DESCRIPT_GOLD]
    print(beside_random(descript, marks, repeats))


if __name__ == "__main__":
    typer.run(main)
