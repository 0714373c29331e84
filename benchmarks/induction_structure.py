"""Second events, tracks, participants, order and the default picture, beyond paraphrase sets."""

from statistics import fmean, median

from alignment.formats.drawing import draw
from alignment.induction.pipeline import induce_script
from benchmarks.corpora import descript
from benchmarks.crossings import count_crossings
from benchmarks.induction_accuracy import induce_case
from benchmarks.induction_fitting.scenarios import FOLDS, silver_cases
from benchmarks.induction_setup import InductionSetup
from benchmarks.markdown import Cell, section
from benchmarks.structure_fitting.participants import participants_without
from benchmarks.structure_scores import (
    drawn_against_the_majority,
    pair_agreements,
    participant_scores,
    second_event_f1,
    track_agreement,
    unanimous_orders_lost,
)


def structure(setup: InductionSetup) -> str:
    found = [(case, induce_case(setup, case)) for case in silver_cases(setup.corpora)]
    tracked = [track_agreement(case, script) for case, script in found if case.tracks]
    untracked = [bool(script.tracks) for case, script in found if not case.tracks]
    roles = [participant_scores(c, participants_without(c, x, setup.fits)) for c, x in found]
    rows: list[list[Cell]] = [
        ["Unanimous orders lost", sum(unanimous_orders_lost(script) for _, script in found)],
        ["Steps with two events, F1", fmean(second_event_f1(*pair) for pair in found)],
        ["Of those found, both events right", fmean(x for p in found for x in pair_agreements(*p))],
        [f"Tracks' adjusted Rand index, in {len(tracked)} scenarios", fmean(tracked)],
        [f"Share of the other {len(untracked)} that are given tracks", fmean(untracked)],
        ["Participants' nouns, B-cubed F1", fmean(bcubed for bcubed, _ in roles)],
        ["Participants that have a labelled noun", fmean(real for _, real in roles)],
    ]
    method = f"The {len(found)} model-labelled scenarios, in {FOLDS} folds."
    return section("Structure", method, ["Measure", "Result"], rows)


def pictures(setup: InductionSetup) -> str:
    scripts = [induce_script(case.sequences, setup.encoder) for case in descript(setup.corpora)]
    crossings = [count_crossings(draw(script, "svg")) for script in scripts]
    against = [pair for script in scripts for pair in drawn_against_the_majority(script)]
    rows: list[list[Cell]] = [
        ["Crossings, median", float(median(crossings))],
        ["Crossings, most", max(crossings)],
        ["Pairs drawn against the majority", f"{sum(against)} of {len(against):,}"],
        ["Unanimous orders lost", sum(map(unanimous_orders_lost, scripts))],
    ]
    method = f"All {len(scripts)} DeScript scenarios, with the shipped weights."
    return section("Default pictures", method, ["Measure", "Result"], rows)
