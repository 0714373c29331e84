"""Whether the default method's confidence means what it says."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from alignment.script.scoring import UNRELATED, names_an_event
from alignment.script.structure import Script
from benchmarks.corpora import Case, gold_cases
from benchmarks.induction_accuracy import induce_case
from benchmarks.induction_fitting.scenarios import silver_cases
from benchmarks.induction_setup import InductionSetup
from benchmarks.markdown import Cell, section

LIMITS = (0.0, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)


class JudgedStep(NamedTuple):
    confidence: float
    right: bool
    right_or_runner_up: bool


def calibration(setup: InductionSetup) -> str:
    corpora = {"Gold": gold_cases(setup.corpora), "Model-labelled": silver_cases(setup.corpora)}
    rows = []
    for name, cases in corpora.items():
        bands: dict[int, list[JudgedStep]] = defaultdict(list)
        for case in cases:
            for outcome in _outcomes(case, induce_case(setup, case)):
                bands[bisect(LIMITS[:-1], outcome.confidence)].append(outcome)
        rows += [[name, *_row(band, bands[band])] for band in sorted(bands)]
    return section(
        "Confidence",
        "The labelled steps that stand in an event, with weights fitted without their scenario. A "
        "step is right if it has the commonest label of its event's other steps.",
        ["Labels", "Confidence", "Steps", "Mean confidence", "Right", "Right, or a runner-up is"],
        rows,
    )


def _row(band: int, outcomes: list[JudgedStep]) -> list[Cell]:
    means = map(fmean, zip(*outcomes, strict=True))
    return [f"{LIMITS[band - 1]:g} to {LIMITS[band]:g}", len(outcomes), *means]


def _outcomes(case: Case, script: Script) -> Iterator[JudgedStep]:
    steps = ((one.id, step) for one in case.sequences for step in one.steps)
    gold = {(id, s.position): s.event for id, s in steps if s.event}
    counts = {
        event.id: Counter(label for key in event.keys if names_an_event(label := gold.get(key, "")))
        for event in script.events
    }

    def is_right(label: str, others: Counter[str]) -> bool:
        return others[label] == max(others.values(), default=0) > 0

    for step, event in script.placements():
        label = gold.get(step.key, "")
        is_judged = names_an_event(label) or label.lower() == UNRELATED
        if event and is_judged and (others := counts[event.id] - Counter([label])):
            right = is_right(label, others)
            offered = any(is_right(label, counts[one.event]) for one in step.runners_up)
            yield JudgedStep(step.confidence or 0.0, right, right or offered)
