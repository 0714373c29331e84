"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from alignment.induction.methods import METHODS
from loomcore.refusal import Place
from prediction.generation.prompts import FORMS

METHOD_HELP = f"One of: {', '.join(METHODS)}."
GRANULARITY_HELP = "Above 1 gives more and finer events, below 1 fewer."

Out = Annotated[Path, Option(metavar="DIR", help="The folder to write to.")]
ScenarioName = Annotated[
    str | None,
    Option(
        "--scenario",
        metavar="NAME",
        help="The scenario of files that name none. Of files that name several, the one to read.",
    ),
]
ColumnRoles = Annotated[
    list[str] | None,
    Option(
        metavar="TITLE=ROLE",
        help="What a column holds: scenario, sequence, response, position, text, list, event or "
        "ignore. Repeat for several; * in a title matches anything.",
    ),
]
Port = Annotated[int, Option(min=0, max=65535, help="The port to listen on.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, help="For whatever is drawn by chance.")]

Base = Annotated[str, Option(metavar="NAME", help="A causal language model's hub name or folder.")]
Form = Annotated[str, Option(metavar="NAME", help=f"The prompt form: {', '.join(FORMS)}.")]
Epochs = Annotated[
    float | None, Option(help="By default as many as see 2,000 sequences, and four at most.")
]
LearningRate = Annotated[float, Option(help="At its peak.")]
Samples = Annotated[int, Option(help="How many sequences the consensus is drawn from.")]


def check_out_file(out: Path, inputs: Iterable[Path], example: str) -> None:
    if out.is_dir():
        raise Place(str(out)).refusal(f"This is a folder. Name a file, such as {example}.")
    if any(out.resolve() == path.resolve() for path in inputs):
        raise Place(str(out)).refusal("This is one of the input files. Name another for --out.")
