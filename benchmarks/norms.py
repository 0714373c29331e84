"""Measures how often comparisons err and find, what stability foretells, and the norms' speed."""

import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, median

import numpy as np
import typer
from scipy import stats

from acquisition.corpus.records import SequenceRecord
from acquisition.formats.variables_table import variables_table
from alignment.formats.script_files import write_script
from alignment.induction.pipeline import induce_script
from alignment.norms.comparison import ALPHA, Comparison
from alignment.norms.resampling import resample
from alignment.norms.script_norms import ScriptNorms
from alignment.norms.stability import FRAGILE_BELOW, LEFT_OUT, Resamples
from alignment.script.structure import Event, Script
from benchmarks.corpora import OPENINGS, Case, corpora_folder, descript
from benchmarks.induction_fitting.scenarios import silver_cases
from benchmarks.markdown import Cell, section
from benchmarks.processes import run_measured
from loomcore.language.encoder import Encoder, load_encoder

GROUP = 50
BANDS = {"65 to 75%": (0.65, 0.75), "70% or more": (0.7, 1)}


def compared(script: Script, others: set[str]) -> Comparison:
    values = {id: {"group": "b" if id in others else "a"} for id in script.sequence_ids}
    found = ScriptNorms(script, values, by="group").comparison
    assert found
    return found


def by_fisher(found: Comparison) -> list[float]:
    """What a notebook would do: Fisher's test of each share, then Benjamini and Hochberg."""
    tables = (
        [[round(x.value * n), round((1 - x.value) * n)] for x, n in zip(*cells, strict=True)]
        for cells in ((one.estimates, one.people) for one in found.shares)
    )
    return list(stats.false_discovery_control([stats.fisher_exact(x).pvalue for x in tables]))


def false_findings(scripts: Sequence[Script], splits: int) -> str:
    chance, counts = random.Random(0), Counter[str]()
    for script in islice(cycle(scripts), splits):
        ids = sorted(script.sequence_ids)
        found = compared(script, set(chance.sample(ids, len(ids) // 2)))
        every = [*found.shares, *found.positions, *found.orders]
        counts["Any share, position or order"] += any(one.differs for one in every)
        counts["Any share"] += any(one.differs for one in found.shares)
        counts["The overall test"] += found.overall_p < ALPHA
        counts["Any share, by Fisher and Benjamini-Hochberg"] += min(by_fisher(found)) < ALPHA
    rows: list[list[Cell]] = [[name, count / splits] for name, count in counts.items()]
    method = f"{splits} random halvings of {len(scripts)} DeScript scenarios."
    return section("False findings", method, ["Significant", "Share of the splits"], rows)


def power(cases: Sequence[tuple[Case, Script]], trials: int, encoder: Encoder) -> str:
    chance, rows = random.Random(0), list[list[Cell]]()
    for name, (low, high) in BANDS.items():
        usual = [
            (case, event)
            for case, script in cases
            for event in script.events
            if low <= event.support / script.sequence_count <= high
        ]
        found = [_trial(*one, chance, encoder) for one in islice(cycle(usual), trials)]
        rows.append([name, len(usual), *map(fmean, zip(*found, strict=True))])
    method = (
        f"{trials} trials in {len(cases)} scenarios. Of two groups of up to {GROUP}, half of one "
        "lose an event's steps. Then all are aligned again."
    )
    header = ["Mentioned by", "Events", "Found", "By Fisher and Benjamini-Hochberg"]
    return section("A dropped event", method, header, rows)


def _trial(case: Case, event: Event, chance: random.Random, encoder: Encoder) -> tuple[bool, bool]:
    drawn = chance.sample(case.sequences, min(len(case.sequences), 2 * GROUP))
    others = [one.id for one in drawn[: len(drawn) // 2]]
    losing, keys = set(others[: len(others) // 2]), {*event.keys, *event.second_in}

    def kept(one: SequenceRecord) -> SequenceRecord:
        steps = (step for step in one.steps if (one.id, step.position) not in keys)
        return replace(one, steps=tuple(steps)) if one.id in losing else one

    script = induce_script(list(map(kept, drawn)), encoder)
    heir = int(np.argmax([len(keys.intersection(one.keys)) for one in script.events]))
    found = compared(script, set(others))
    return found.shares[heir].differs, by_fisher(found)[heir] < ALPHA


def foresight(cases: Sequence[Case], encoder: Encoder) -> str:
    """Whether the events that half of the sequences call fragile go when the rest arrive."""
    lost: dict[str, list[bool]] = {"Fragile": [], "Not fragile": []}
    for case in cases:
        half = induce_script(case.sample(len(case.sequences) // 2, 0).sequences, encoder)
        later = _as_a_run(induce_script(case.sequences, encoder)).stability(half)
        for id, share in resample(half, load_encoder()).stability(half).items():
            lost["Fragile" if share < FRAGILE_BELOW else "Not fragile"].append(not later[id])
    rows: list[list[Cell]] = [[name, len(some), fmean(some)] for name, some in lost.items()]
    method = f"Scripts of half the sequences of {len(cases)} scenarios, against those of all."
    return section("Stability", method, ["Events", "Number", "Share that falls apart"], rows)


def _as_a_run(script: Script) -> Resamples:
    index = {event.id: number for number, event in enumerate(script.events)}
    groups = {step.key: index[e.id] if e else LEFT_OUT for step, e in script.placements()}
    return Resamples(list(groups), np.array([list(groups.values())], np.int16))


def speed(case: Case, encoder: Encoder, folder: Path) -> str:
    rows: list[list[Cell]] = []
    for size in (100, 1000, 5000):
        script = induce_script(list(islice(_endless(case), size)), encoder)
        ids = sorted(script.sequence_ids)
        values = {id: {"group": "ab"[number % 2]} for number, id in enumerate(ids)}
        plain = ["norms", write_script(script, folder / "script.json"), "--out", folder / "out"]
        by = ["--variables", variables_table(values, ids).write(folder / "v.csv"), "--by", "group"]
        runs = plain, [*plain, *by], [*plain, "--stability"]
        rows.append([size, *(_timed([sys.executable, "-m", "scriptloom", *x]) for x in runs)])
    method = f'`scriptloom norms` on "{case.name}", repeated with new wordings. Medians of three.'
    return section("Speed", method, ["Sequences", "Norms", "With groups", "With stability"], rows)


def _endless(case: Case) -> Iterator[SequenceRecord]:
    for number, one in enumerate(cycle(case.sequences)):
        opening = OPENINGS[number // len(case.sequences) % len(OPENINGS)]
        steps = tuple(replace(step, text=opening + step.text) for step in one.steps)
        yield replace(one, id=str(number + 1), steps=steps)


def _timed(command: Sequence[str | Path]) -> str:
    costs = [run_measured(command) for _ in range(3)]
    return f"{median(x.seconds for x in costs):.1f} s, {costs[0].megabytes:,.0f} MB"


def main(part: str = "all", splits: int = 200, trials: int = 200) -> None:
    """`part` is errors, power, stability, speed or all."""
    cases, encoder = descript(corpora := corpora_folder()), load_encoder()
    # The tests' weights were chosen on the model-labelled scenarios.
    seen = {case.name for case in silver_cases(corpora)}
    others = [case for case in cases if case.name not in seen]
    if part in ("all", "errors"):
        print(false_findings([induce_script(x.sequences, encoder) for x in cases], splits))
    if part in ("all", "power"):
        print(power([(x, induce_script(x.sequences, encoder)) for x in others], trials, encoder))
    if part in ("all", "stability"):
        print(foresight(others, encoder))
    if part in ("all", "speed"):
        with tempfile.TemporaryDirectory() as folder:
            print(speed(cases[0], encoder, Path(folder)))


if __name__ == "__main__":
    typer.run(main)
