"""`norms`: a script's tables and report, from file to file or from the stored project."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from loomcore.messages.refusal import Place, Refusal
from loomcore.messages.wording import counted
from scriptloom.cli import options
from scriptloom.cli.terminal import note, progress_bar, say
from scriptloom.operations.project import open_project

if TYPE_CHECKING:
    from alignment.norms.script_norms import ScriptNorms


def norms(
    script: Annotated[str, Argument(help="A script's JSON file, or a scenario of the project.")],
    out: options.Out,
    variables: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="For a script's file: the answers themselves, or a table with a sequence column "
            "and one for each variable. A person column says which sequences one person wrote.",
        ),
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="The variable whose groups are compared.")
    ] = None,
    stability: Annotated[
        bool, Option("--stability", help="Induce again on 50 resamples, to find fragile events.")
    ] = False,
) -> None:
    """Write a script's norms as tables and a report, and compare groups."""
    from acquisition.corpus.variables import rare_value_warnings
    from alignment.norms.files import EVERY_FILE, write_norms

    is_file = script.lower().endswith(".json") or Path(script).is_file()
    if variables and not is_file:
        raise Refusal("--variables goes with a script's JSON file. A project has its own.")
    if variables and variables.resolve() in (out.resolve() / name for name in EVERY_FILE):
        raise Place(str(variables)).refusal("The norms would replace it. Name another folder.")
    if is_file:
        found = _of_file(Path(script), variables, by, stability=stability)
    else:
        found = _of_scenario(script, by, out, stability=stability)
    paths = write_norms(found, out)
    rare = rare_value_warnings(found.variables, found.writers)
    note(*dict.fromkeys([*found.warnings, *rare]), *_findings(found))
    say("\n".join(map(str, paths)))


def _of_file(
    path: Path, variables: Path | None, by: str | None, *, stability: bool
) -> "ScriptNorms":
    from alignment.formats.script_reading import read_script
    from scriptloom.library import norms as library

    script = read_script(path)
    with progress_bar() as report:
        return library.norms(script, variables, by=by, stability=stability, progress=report).found


def _of_scenario(name: str, by: str | None, out: Path, *, stability: bool) -> "ScriptNorms":
    open_project()
    from acquisition.services.scenarios import find_scenarios
    from alignment.services.norms import current_norms
    from alignment.services.stability import measure_and_wait
    from loomcore.storage.copies import note_copy

    (scenario,) = find_scenarios([name])
    if stability:
        with progress_bar() as report:
            measure_and_wait(scenario, report)
    note_copy("Export", out)
    return current_norms(scenario, by)


def _findings(found: "ScriptNorms") -> Iterator[str]:
    from alignment.norms.report.figures import p_equals
    from alignment.norms.stability import FRAGILE_BELOW

    if found.stability is not None:
        fragile = sum(share < FRAGILE_BELOW for share in found.stability.values())
        yield f"Fragile: {fragile} of {counted(len(found.script.events), 'event')}."
    if compared := found.comparison:
        kinds = {"share": compared.shares, "position": compared.positions, "order": compared.orders}
        counts = (counted(sum(one.differs for one in some), kind) for kind, some in kinds.items())
        overall = f"Overall, {p_equals(compared.overall_p)}."
        yield f'Differences by "{compared.groups.variable}": {", ".join(counts)}. {overall}'
