"""Options that several commands share, and what is done with their values."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from alignment.induction.methods import METHODS
from loomcore.messages.refusal import Place, Refusal
from prediction.generator.prompts import FORMS
from scriptloom.operations.project import open_project

if TYPE_CHECKING:
    from acquisition.formats.reading import ReadOptions
    from acquisition.models import Campaign

METHOD_HELP = f"One of: {', '.join(METHODS)}."
GRANULARITY_HELP = "Above 1 gives more and finer events, below 1 fewer."

Language = Annotated[
    str | None,
    Option(metavar="TAG", help="That of the steps, such as de, or mul for several. auto finds it."),
]
FullGraph = Annotated[
    bool, Option("--full", help="Draw every event and the order among them, not the core script.")
]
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
        help="What a column holds: scenario, sequence, response, position, text, list, event, "
        "consent or ignore. Repeat for several. * in a title matches anything, and #2 or #2-5 "
        "names columns by number.",
    ),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="That of files that aren't UTF-8, such as cp1250.")
]
ConsentValues = Annotated[
    list[str] | None,
    Option(metavar="ANSWER", help="The answer that gives consent. Repeat for several."),
]
VariableColumns = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN",
        help="A column to keep as a variable, such as an age group. Repeat for several. "
        "COLUMN=NAME gives it another name.",
    ),
]
CampaignName = Annotated[str, Argument(help="The campaign's name. Contributors don't see it.")]
People = Annotated[list[str], Argument(help="Ids on their platform, or references.")]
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


@contextmanager
def reading_with(
    scenario: str | None,
    column: list[str] | None,
    encoding: str | None,
    consent_value: list[str] | None,
    stories: bool = False,
    variable: list[str] | None = None,
) -> Iterator["ReadOptions"]:
    """Read files as these options say. A refusal then names the option that answers it."""
    from acquisition.formats.column_roles import parse_roles
    from acquisition.formats.reading import ReadOptions

    with naming_options():
        roles = parse_roles(column)
        yield ReadOptions(scenario, roles, stories, encoding, consent_value or (), variable or ())


@contextmanager
def naming_options() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.option:
            raise Refusal(f"{refusal}\nUse {refusal.option}") from refusal
        raise


def check_out_file(out: Path, inputs: Iterable[Path], example: str) -> None:
    """Refuse an output path that is a folder or one of the inputs."""
    if out.is_dir():
        raise Place(str(out)).refusal(f"This is a folder. Name a file, such as {example}.")
    if any(out.resolve() == path.resolve() for path in inputs):
        raise Place(str(out)).refusal("This is one of the input files. Name another for --out.")


def campaign_named(name: str) -> "Campaign":
    """Open the project, and find the campaign."""
    open_project()
    from acquisition.services.campaigns.setup import find_campaign

    return find_campaign(name)
