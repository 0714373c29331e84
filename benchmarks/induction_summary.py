"""The default method's main figures in one table, each from weights that never saw the scenario."""

from collections.abc import Iterable

from alignment.script.scoring import ScriptScores, score_script
from benchmarks.corpora import DESCRIPT_GOLD, OTHER_GOLD, Case, gold_cases
from benchmarks.induction_accuracy import bcubed_and_order, induce_case, mean_of
from benchmarks.induction_fitting.scenarios import FOLDS, silver_cases
from benchmarks.induction_setup import InductionSetup
from benchmarks.induction_speed import SPEED_PEER, race
from benchmarks.markdown import Cell, section

PILOT_SIZE = 10


def summary(setup: InductionSetup) -> str:
    def scores(cases: Iterable[Case], *, with_links: bool = False) -> list[ScriptScores]:
        return [
            score_script(induce_case(setup, case, with_links=with_links), case.sequences)
            for case in cases
        ]

    gold = [case for case in gold_cases(setup.corpora) if case.name in DESCRIPT_GOLD]
    other = [case for case in gold_cases(setup.corpora) if case.name == OTHER_GOLD]
    pilots = [case.sample(PILOT_SIZE, seed) for case in gold for seed in range(setup.repeats)]
    silver = scores(silver_cases(setup.corpora))
    rows: list[list[Cell]] = [
        ["Five gold scenarios", bcubed_and_order(scores(gold))],
        ["The same with crowd links", bcubed_and_order(scores(gold, with_links=True))],
        [f"`{OTHER_GOLD}`", bcubed_and_order(scores(other))],
        [f"{len(silver)} model-labelled scenarios, in {FOLDS} folds", bcubed_and_order(silver)],
        [f"{PILOT_SIZE} sequences of each gold scenario", bcubed_and_order(scores(pilots))],
        ["Model-labelled unrelated steps left out", mean_of(silver, "unrelated_left_out")],
    ]
    if SPEED_PEER in setup.peers:
        rows += [
            [f"Times as fast as `{SPEED_PEER}`: {title.lower()}", f"{ratio:.1f} ({ours}; {peer})"]
            for title, ours, peer, ratio in race(setup)
        ]
    return section(
        "The default method on scenarios that it wasn't fitted on",
        "B-cubed F1 / order F1. No gold scenario is fitted on for these figures. Speeds are of "
        "whole processes, with ours and the peer's in brackets, and need `--peer`.",
        ["Measure", "Result"],
        rows,
    )
