"""Fits the question queue's forecast on every labelled scenario, and writes its `weights.json`.

    python -m benchmarks.review_queue_fit

SCRIPTLOOM_CORPORA names the folder that holds `bench/` and `descript/`. Each scenario's script
comes from weights that never saw it, so this needs the `neural` extra.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from sklearn.linear_model import LogisticRegression

from alignment.decisions.working import WorkingScript
from alignment.induction.grouping import UNASSIGNED
from alignment.questions.candidates import BIAS, WEIGHTS_FILE, Change, Weights
from alignment.questions.evaluation import GoldReviewer, simulate
from alignment.questions.queue import Queue
from alignment.questions.space import StepSpace, wordings_of
from alignment.script.structure import Script
from benchmarks.corpora import Case, corpora_folder
from benchmarks.induction_fitting.fits import Fit, Fits
from loomcore.language.arrays import Floats
from loomcore.messages.refusal import Refusal

UNFITTED: Weights = {
    "split": {BIAS: 2, "likeness": -6},
    "move": {BIAS: -6, "likeness": 7},
    "merge": {BIAS: -6, "likeness": 7},
}
"""Leads the reviews that are learned from, so that no scenario's labels reach another's lessons."""
ANSWERS = 60
ANSWERS_BETWEEN_LESSONS = 10
INVERSE_PENALTY = 0.03

Lesson = dict[str, np.ndarray]
"""For each candidate that the gold can judge: its cues, "kind", "stake" and the share "won"."""


@dataclass(frozen=True)
class ReviewTrial:
    case: Case
    fit: Fit

    @cached_property
    def script(self) -> Script:
        return self.fit.induce(self.case)

    @cached_property
    def space(self) -> StepSpace:
        return StepSpace(wordings_of(self.script), self.fit.encoder)

    @cached_property
    def reviewer(self) -> GoldReviewer:
        return GoldReviewer(self.case.sequences)

    @cached_property
    def lessons(self) -> list[Lesson]:
        answered = islice(simulate(self.script, self.space, self.reviewer, UNFITTED), ANSWERS)
        states = [WorkingScript(self.script), *answered][::ANSWERS_BETWEEN_LESSONS]
        labels = np.array([self.reviewer.label([step]) or "" for step in self.space.keys])
        gold = (labels[:, None] == np.unique(labels[labels != ""])).astype(np.float32)
        return [_lesson(Queue(working, self.space, UNFITTED), gold) for working in states]


def review_trials(fits: Fits, cases: Iterable[Case]) -> list[ReviewTrial]:
    return [ReviewTrial(case, fits.without(case.name)) for case in cases]


def fit_forecast(trials: Iterable[ReviewTrial]) -> Weights:
    lessons = [lesson for trial in trials for lesson in trial.lessons]
    table = {name: np.concatenate([lesson[name] for lesson in lessons]) for name in lessons[0]}
    kinds = table.pop("kind")
    return {
        kind.name.lower(): _regression({name: row[kinds == kind] for name, row in table.items()})
        for kind in Change
    }


def _regression(table: Lesson) -> dict[str, float]:
    """Each candidate counts as a success for the share that it won, and a failure for the rest."""
    won, importance = table.pop("won"), np.sqrt(table.pop("stake"))
    cues = np.column_stack(list(table.values())).astype(float)
    spread = cues.std(axis=0).clip(1e-3)
    model = LogisticRegression(C=INVERSE_PENALTY, solver="newton-cholesky").fit(
        np.tile(cues / spread, (2, 1)),
        np.repeat([1, 0], len(won)),
        np.r_[importance * won, importance * (1 - won)] / importance.mean(),
    )
    weights = zip([BIAS, *table], [*model.intercept_, *model.coef_[0] / spread], strict=True)
    return {name: round(float(weight), 3) for name, weight in weights if weight}


def _lesson(queue: Queue, gold: Floats) -> Lesson:
    """Describe the candidates. `gold` has a row for each step and a column for each label."""
    candidates, events = queue.candidates, queue.membership.members.T @ gold
    is_split = candidates.kind == Change.SPLIT
    group = queue.membership.groups.totals(gold)[candidates.group]
    staying = (events[candidates.home] - group) * (candidates.home != UNASSIGNED)[:, None]
    target = np.where(is_split[:, None], staying, events[candidates.event])
    joined = target * ~is_split[:, None]

    def credit(sets: Sequence[Floats]) -> Floats:
        """Sum B-cubed precision and recall over the steps of these sets."""
        shares = (n / n.sum(axis=1, keepdims=True).clip(1) + n / gold.sum(axis=0) for n in sets)
        return sum((n * share).sum(axis=1) for n, share in zip(sets, shares, strict=True))

    gain = credit([staying, joined + group]) - credit([staying + group, joined])
    moving, *others = (counts.sum(axis=1) for counts in (group, staying, joined))
    most = sum(2 * moving * other / (moving + other).clip(1) for other in others)
    changes = (group.argmax(axis=1) == target.argmax(axis=1)) != is_split
    won = changes * (gain / most.clip(1e-3)).clip(0, 1)
    lesson = candidates.cues | {"kind": candidates.kind, "stake": candidates.stakes, "won": won}
    return {name: row[group.any(axis=1) & target.any(axis=1)] for name, row in lesson.items()}


if __name__ == "__main__":
    try:
        fits = Fits(corpora_folder())
    except Refusal as refusal:
        raise SystemExit(str(refusal)) from refusal
    weights = fit_forecast(review_trials(fits, fits.shipped.real))
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")
