"""Measures script induction, beside its peers, and prints the tables as Markdown.

    python -m benchmarks.induction [PART ...] [--peer COMMAND]

SCRIPTLOOM_CORPORA names the folder that holds `bench/` and `descript/`. A peer is run as
`COMMAND NAME STEPS.csv OUT_DIR`, and writes one script file for each scenario.

The default method is scored with weights fitted without the scenario. The first run fits them,
which needs the `neural` extra and a quarter of an hour.
"""

import shlex
from collections.abc import Callable
from typing import Annotated

import typer

from alignment.induction.methods import METHODS
from benchmarks import (
    induction_accuracy,
    induction_confidence,
    induction_extras,
    induction_speed,
    induction_structure,
    induction_summary,
)
from benchmarks.corpora import corpora_folder
from benchmarks.induction_setup import PEERS, InductionSetup
from loomcore.messages.refusal import Refusal, unknown

PARTS: dict[str, Callable[[InductionSetup], str]] = {
    "summary": induction_summary.summary,
    "accuracy": induction_accuracy.all_sequences,
    "confidence": induction_confidence.calibration,
    "pilots": induction_accuracy.pilots,
    "structure": induction_structure.structure,
    "pictures": induction_structure.pictures,
    "participants": induction_extras.participants,
    "saturation": induction_extras.saturation_forecasts,
    "methods": induction_speed.each_method,
    "scale": induction_speed.growth,
    "realign": induction_speed.realigning,
}


def main(
    parts: Annotated[
        list[str] | None, typer.Argument(help=f"Of {', '.join(PARTS)}. Default: all.")
    ] = None,
    peer: Annotated[str, typer.Option(help="The peers' command. Default: no peers.")] = "",
    only: Annotated[
        list[str] | None, typer.Option(help="A method or peer to measure. Default: all.")
    ] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Samples of a size, or timed runs.")] = 3,
) -> None:
    """Measure script induction beside its peers."""
    try:
        chosen = _known("part", parts, list(PARTS))
        names = _known("method or peer", only, [*METHODS, *PEERS])
        setup = InductionSetup(
            corpora_folder(),
            methods=[name for name in names if name in METHODS],
            peers=[name for name in names if name in PEERS and peer],
            peer_command=shlex.split(peer),
            repeats=repeats,
        )
        for part in chosen:
            print(PARTS[part](setup), flush=True)
    except Refusal as refusal:
        raise SystemExit(str(refusal)) from refusal


def _known(kind: str, given: list[str] | None, choices: list[str]) -> list[str]:
    for name in given or ():
        if name not in choices:
            raise unknown(kind, name, choices)
    return given or choices


if __name__ == "__main__":
    typer.run(main)
