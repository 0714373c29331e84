"""The accuracy tables: every method and peer against the gold labels."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from alignment.formats.script_reading import read_script
from alignment.induction.pipeline import induce_script
from alignment.script.scoring import ScriptScores, score_script
from alignment.script.structure import Description, Script
from benchmarks.corpora import DESCRIPT_GOLD, OTHER_GOLD, Case, gold_cases, write_input
from benchmarks.induction_setup import InductionSetup
from benchmarks.markdown import Cell, section
from benchmarks.processes import run_measured
from loomcore.messages.refusal import Refusal

PILOT_SIZES = (10, 25, 50)
CORPORA = {"DeScript": DESCRIPT_GOLD, OTHER_GOLD: (OTHER_GOLD,)}
MEASURES = {
    "B-cubed F1": "bcubed_f1",
    "Paraphrase F1": "paraphrase_f1",
    "Order F1": "order_f1",
    "Free order kept": "free_order_kept",
    "Unrelated left out": "unrelated_left_out",
}

Scored = list[tuple[Case, ScriptScores]]


def all_sequences(setup: InductionSetup) -> str:
    cases = gold_cases(setup.corpora)
    systems = dict(_systems(setup, cases))
    if "default" in setup.methods:
        linked = [case for case in cases if case.links]
        scripts = [induce_case(setup, case, with_links=True) for case in linked]
        systems = {"`default` with links": _scored(linked, scripts), **systems}
    tables = [_corpus_table(corpus, systems) for corpus in CORPORA]
    return "\n".join([*tables, _scenario_table(cases, systems)])


def pilots(setup: InductionSetup) -> str:
    samples = [
        case.sample(size, seed)
        for size in PILOT_SIZES
        for case in gold_cases(setup.corpora)
        for seed in range(setup.repeats)
    ]
    columns = [(corpus, size) for corpus in CORPORA for size in PILOT_SIZES]
    return section(
        "Small pilots",
        "B-cubed F1 / order F1 from that many sequences. Samples of each scenario: "
        f"{setup.repeats}, drawn at random and each scored against its own labels.",
        ["Method", *(f"{corpus}, {size}" for corpus, size in columns)],
        (
            [name, *(_pilot_cell(scored, corpus, size) for corpus, size in columns)]
            for name, scored in _systems(setup, samples)
        ),
    )


def induce_case(
    setup: InductionSetup, case: Case, method: str = "default", *, with_links: bool = False
) -> Script:
    """The default method runs with weights that were fitted without this scenario."""
    links = case.links if with_links else ()
    if method == "default":
        return setup.fits.without(case.name).induce(case, links)
    return induce_script(case.sequences, setup.encoder, method=method, links=links)


def _systems(setup: InductionSetup, cases: Sequence[Case]) -> Iterator[tuple[str, Scored]]:
    for method in setup.methods:
        yield f"`{method}`", _scored(cases, [induce_case(setup, case, method) for case in cases])
    for peer in setup.peers:
        scripts = _peer_scripts(setup, peer, cases)
        failed = len(cases) - len(scripts)
        remark = f" (crashed on {failed} of {len(cases)} inputs, left out)" if failed else ""
        yield f"Peer `{peer}`{remark}", _scored([cases[i] for i in scripts], [*scripts.values()])


def _peer_scripts(setup: InductionSetup, peer: str, cases: Sequence[Case]) -> dict[int, Script]:
    """Run a peer on all cases in one process, and go on in another where it crashes."""
    with TemporaryDirectory() as folder:
        outputs = {i: Path(folder, f"{i}.json") for i in range(len(cases))}
        waiting = list(outputs)
        while waiting:
            renamed = (replace(one, scenario=str(i)) for i in waiting for one in cases[i].sequences)
            steps = write_input(Path(folder, "steps.csv"), renamed)
            try:
                run_measured([*setup.peer_command, peer, steps, folder])
            except Refusal as crash:
                if not any(map(Path.exists, outputs.values())):
                    raise
                print(crash, file=sys.stderr)
            waiting = [i for i in waiting if not outputs[i].exists()][1:]
        return {
            i: _read_peer_script(path, cases[i]) for i, path in outputs.items() if path.exists()
        }


def _read_peer_script(path: Path, case: Case) -> Script:
    """Read a peer's script, and add the unassigned steps, which peers don't list."""
    script = read_script(path, derive=False)
    placed = {step.key for event in script.events for step in event.descriptions}
    steps = (
        Description(q.id, step.position, step.text) for q in case.sequences for step in q.steps
    )
    return replace(script, unassigned=tuple(step for step in steps if step.key not in placed))


def _scored(cases: Sequence[Case], scripts: Sequence[Script]) -> Scored:
    pairs = zip(cases, scripts, strict=True)
    return [(case, score_script(script, case.sequences)) for case, script in pairs]


def _corpus_table(corpus: str, systems: dict[str, Scored]) -> str:
    rows: list[list[Cell]] = []
    for name, scored in systems.items():
        if scores := [score for case, score in scored if case.name in CORPORA[corpus]]:
            events = round(fmean(score.events for score in scores))
            rows.append([name, *(mean_of(scores, field) for field in MEASURES.values()), events])
    return section(
        f"Accuracy on {corpus}",
        f"From all sequences. The mean over: {', '.join(CORPORA[corpus])}.",
        ["Method", *MEASURES, "Events"],
        rows,
    )


def _scenario_table(cases: Sequence[Case], systems: dict[str, Scored]) -> str:
    rows: list[list[Cell]] = []
    for name, scored in systems.items():
        cells = {case.name: bcubed_and_order([score]) for case, score in scored}
        rows.append([name, *(cells.get(case.name) for case in cases)])
    header = ["Method", *(case.name for case in cases)]
    return section("Accuracy by scenario", "B-cubed F1 / order F1.", header, rows)


def _pilot_cell(scored: Scored, corpus: str, size: int) -> str:
    return bcubed_and_order(
        [s for case, s in scored if case.name in CORPORA[corpus] and len(case.sequences) == size]
    )


def bcubed_and_order(scores: Sequence[ScriptScores]) -> str:
    if not scores:
        return ""
    return f"{mean_of(scores, 'bcubed_f1'):.3f} / {mean_of(scores, 'order_f1'):.3f}"


def mean_of(scores: Sequence[ScriptScores], field: str) -> float | None:
    values = [value for score in scores if (value := getattr(score, field)) is not None]
    return fmean(values) if values else None
