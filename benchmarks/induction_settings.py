"""How much of the default method's accuracy comes from having chosen its settings on the gold.

Each scenario is scored with the best of many random settings, as judged on the other scenarios.
"""

import random
from collections.abc import Sequence
from statistics import fmean

from alignment.induction.default.method import DEFAULT_SETTINGS, group_steps
from alignment.induction.default.settings import Settings
from alignment.induction.grouping import Problem, in_canonical_order, usable_links
from alignment.induction.pipeline import build_script
from alignment.script.scoring import ScriptScores, score_script
from benchmarks.corpora import DESCRIPT_GOLD, OTHER_GOLD, Case, gold_cases
from benchmarks.induction_setup import InductionSetup
from benchmarks.markdown import Cell, section

CANDIDATES = 60
RANGES = {
    "words": (0.2, 1.0),
    "place": (0.25, 0.75),
    "neighbours": (0.2, 0.7),
    "strictness": (0.8, 1.15),
    "matches": (0.3, 0.9),
    "repetition": (0.0, 0.15),
    "merge": (0.35, 0.55),
    "links": (0.3, 2.0),
}
MEASURES = {"B-cubed F1": "bcubed_f1", "Order F1": "order_f1", "Free order kept": "free_order_kept"}

Results = dict[str, ScriptScores]


def left_out(setup: InductionSetup) -> str:
    cases = gold_cases(setup.corpora)
    plain = _ways_to_choose(setup, [Case(case.name, case.sequences) for case in cases])
    linked = _ways_to_choose(setup, [case for case in cases if case.links])
    inputs = [
        ("DeScript", plain, DESCRIPT_GOLD),
        (OTHER_GOLD, plain, (OTHER_GOLD,)),
        ("DeScript with links", linked, DESCRIPT_GOLD),
    ]
    return section(
        "Settings chosen without the scored scenario",
        f'The shipped settings were chosen on all six scenarios. "Left out" takes the best of '
        f"{CANDIDATES} random settings by B-cubed plus order F1 on the other scenarios. "
        '"Any" is the mean of all of them.',
        ["Input", "Settings", *MEASURES],
        (
            [name, way, *_means([results[case] for results in runs for case in names])]
            for name, ways, names in inputs
            for way, runs in ways.items()
        ),
    )


def _ways_to_choose(setup: InductionSetup, cases: Sequence[Case]) -> dict[str, list[Results]]:
    draw = random.Random(0).uniform
    candidates = [
        Settings(**{name: draw(*limits) for name, limits in RANGES.items()})
        for _ in range(CANDIDATES)
    ]
    runs = [_run(setup, cases, settings) for settings in candidates]
    chosen = {case.name: _best_without(case.name, runs)[case.name] for case in cases}
    return {"Left out": [chosen], "Shipped": [_run(setup, cases, DEFAULT_SETTINGS)], "Any": runs}


def _best_without(scenario: str, runs: Sequence[Results]) -> Results:
    def merit(results: Results) -> float:
        return sum(s.bcubed_f1 + s.order_f1 for name, s in results.items() if name != scenario)

    return max(runs, key=merit)


def _run(setup: InductionSetup, cases: Sequence[Case], settings: Settings) -> Results:
    results = {}
    for case in cases:
        links = usable_links(case.links, case.sequences)
        problem = Problem(in_canonical_order(case.sequences), setup.encoder, links=links)
        script = build_script(problem, group_steps(problem, settings))
        results[case.name] = score_script(script, case.sequences)
    return results


def _means(scores: Sequence[ScriptScores]) -> list[Cell]:
    columns = ([getattr(score, field) for score in scores] for field in MEASURES.values())
    return [fmean(value for value in column if value is not None) for column in columns]
