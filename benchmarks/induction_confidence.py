"""Whether the default method's confidence means what it says."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from alignment.script.scoring import names_an_event
from alignment.script.structure import Script
from benchmarks.corpora import Case, gold_cases
from benchmarks.induction_accuracy import induce_case
from benchmarks.induction_setup import InductionSetup
from benchmarks.markdown import Cell, section

LIMITS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 1.0)


class JudgedStep(NamedTuple):
    confidence: float
    right: bool
    right_or_runner_up: bool


def calibration(setup: InductionSetup) -> str:
    bands: dict[int, list[JudgedStep]] = defaultdict(list)
    for case in gold_cases(setup.corpora):
        for outcome in _outcomes(case, induce_case(setup, case)):
            bands[bisect(LIMITS[:-1], outcome.confidence)].append(outcome)
    return section(
        "Confidence",
        "The gold-labelled steps that stand in an event, in all six scenarios. A step is right if "
        "it has its event's commonest gold label. The one constant that tempers confidence was "
        "chosen on these steps.",
        ["Confidence", "Steps", "Mean confidence", "Right", "Right, or a runner-up is"],
        (_row(band, bands[band]) for band in sorted(bands)),
    )


def _row(band: int, outcomes: list[JudgedStep]) -> list[Cell]:
    means = map(fmean, zip(*outcomes, strict=True))
    return [f"{LIMITS[band - 1]:g} to {LIMITS[band]:g}", len(outcomes), *means]


def _outcomes(case: Case, script: Script) -> Iterator[JudgedStep]:
    steps = ((one.id, step) for one in case.sequences for step in one.steps)
    gold = {(id, s.position): s.event for id, s in steps if names_an_event(s.event)}
    labelled = {e.id: [s for s in e.descriptions if s.key in gold] for e in script.events}
    commonest = {
        event: Counter(gold[step.key] for step in members).most_common(1)[0][0]
        for event, members in labelled.items()
        if members
    }
    for event, members in labelled.items():
        for step in members:
            offered = [commonest[event], *(commonest.get(c.event) for c in step.runners_up)]
            label = gold[step.key]
            yield JudgedStep(step.confidence or 0.0, label == offered[0], label in offered)
