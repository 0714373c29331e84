"""The speed tables. Run them on an idle machine, and compare only figures of one run."""

import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from acquisition.corpus.records import SequenceRecord
from alignment.induction.pipeline import induce_script
from alignment.script.constraints import Together
from benchmarks.corpora import descript, gold_cases, one_large_scenario, write_input
from benchmarks.induction_setup import InductionSetup
from benchmarks.markdown import Cell, section
from benchmarks.processes import Cost, run_measured

SPEED_PEER = "embed"
LARGE = 30_000
GROWING = (10_000, LARGE, 100_000)


def race(setup: InductionSetup) -> Iterator[tuple[str, Cost, Cost, float]]:
    """For each input, our cost, the peer's, and how many times as fast we are.

    Each is the median of alternating runs, or one run on a large input. No vectors are stored.
    """
    inputs = {
        "One scenario": gold_cases(setup.corpora)[0].sequences,
        "40 scenarios": [one for case in descript(setup.corpora) for one in case.sequences],
        f"{LARGE:,} steps in one": one_large_scenario(setup.corpora, LARGE),
    }
    for title, sequences in inputs.items():
        repeats = setup.repeats if _count_steps(sequences) < LARGE else 1
        ours, peer = _costs(setup, ["default", SPEED_PEER], sequences, repeats)
        yield title, ours, peer, peer.seconds / ours.seconds


def each_method(setup: InductionSetup) -> str:
    sequences = gold_cases(setup.corpora)[0].sequences
    names = [*setup.methods, *setup.peers]
    labels = [f"`{name}`" if name in setup.methods else f"Peer `{name}`" for name in names]
    return section(
        "Speed of each method",
        f"The whole process on one scenario of {_count_steps(sequences):,} steps. The median of "
        f"{setup.repeats} alternating runs.",
        ["Method", "Wall time, peak memory"],
        zip(labels, map(str, _costs(setup, names, sequences, setup.repeats)), strict=True),
    )


def growth(setup: InductionSetup) -> str:
    rows: list[list[Cell]] = []
    for steps in GROWING:
        (cost,) = _costs(setup, ["default"], one_large_scenario(setup.corpora, steps), repeats=1)
        rows.append([steps, str(cost), f"{1000 * cost.seconds / steps:.2f}"])
    return section(
        "Growth",
        "One run of `scriptloom induce` on DeScript's sequences as one scenario. Past its end they "
        "repeat with a new first word, so that every text needs encoding.",
        ["Steps", "Wall time, peak memory", "Milliseconds a step"],
        rows,
    )


def realigning(setup: InductionSetup) -> str:
    rows: list[list[Cell]] = []
    for case in gold_cases(setup.corpora):
        events = induce_script(case.sequences, setup.encoder).events[:2]
        merge = Together("merge", frozenset(d.key for event in events for d in event.descriptions))
        seconds = []
        for _ in range(setup.repeats):
            start = time.perf_counter()
            induce_script(case.sequences, setup.encoder, constraints=[merge])
            seconds.append(time.perf_counter() - start)
        rows.append([case.name, _count_steps(case.sequences), median(seconds)])
    return section(
        "Realigning after a decision",
        "A whole induction in a running process, with the vectors at hand, after two events are "
        f"merged. The median of {setup.repeats} runs.",
        ["Scenario", "Steps", "Seconds"],
        rows,
    )


def _costs(
    setup: InductionSetup, names: Sequence[str], sequences: Sequence[SequenceRecord], repeats: int
) -> list[Cost]:
    with TemporaryDirectory() as folder:
        steps = write_input(Path(folder, "steps.csv"), sequences)
        commands = [_command(setup, name, steps, Path(folder, name)) for name in names]
        rounds = [[run_measured(command) for command in commands] for _ in range(repeats)]
    return [Cost(*map(median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]


def _command(setup: InductionSetup, name: str, steps: Path, out: Path) -> list[str | Path]:
    if name in setup.peers:
        return [*setup.peer_command, name, steps, out]
    return [sys.executable, "-m", "scriptloom", "induce", steps, "--out", out, "--method", name]


def _count_steps(sequences: Sequence[SequenceRecord]) -> int:
    return sum(len(sequence.steps) for sequence in sequences)
