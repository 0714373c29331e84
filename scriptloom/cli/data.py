"""`import`, `align` and `export`: the commands on the stored project."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from scriptloom.cli.options import (
    GRANULARITY_HELP,
    METHOD_HELP,
    ColumnRoles,
    ConsentValues,
    Encoding,
    Out,
    ScenarioName,
    reading_with,
)
from scriptloom.cli.terminal import note, say, wait_and_tell


def import_files(
    paths: Annotated[list[Path], Argument(help="Files, folders or zip archives.")],
    scenario: ScenarioName = None,
    column: ColumnRoles = None,
    encoding: Encoding = None,
    consent_value: ConsentValues = None,
    stories: Annotated[
        bool, Option("--stories", help="Read text files as stories, not as lists of steps.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show what was understood, and store nothing.")
    ] = False,
) -> None:
    """Add sequences, gold sets, links and stories. Only what is new is added."""
    from scriptloom.operations.project import open_project

    open_project()
    from acquisition.formats.reading import SUFFIXES
    from acquisition.services.imports.files import import_sources
    from loomcore.files.sources import read_sources

    with reading_with(scenario, column, encoding, consent_value, stories) as reading:
        report = import_sources(read_sources(paths, SUFFIXES), reading, dry_run=dry_run)
    for line in (*report.reading, *report.notes):
        (say if dry_run else note)(line)
    say(report)


def align(
    scenarios: Annotated[list[str] | None, Argument(help="By default, all.")] = None,
    method: Annotated[str | None, Option(metavar="NAME", help=METHOD_HELP)] = None,
    granularity: Annotated[float | None, Option(help=GRANULARITY_HELP)] = None,
) -> None:
    """Align scenarios and wait for their scripts. Each keeps the settings that it last had."""
    from scriptloom.operations.project import open_project

    open_project()
    align_and_wait(scenarios or [], method, granularity)


def export(
    format: Annotated[
        str,
        Argument(help="steps, links, scripts, descript, inscript, mentions, entailment or conllu."),
    ],
    out: Out,
    scenario: Annotated[
        list[str] | None, Option(metavar="NAME", help="Repeat for several. By default, all.")
    ] = None,
) -> None:
    """Write the project's data to a folder."""
    from scriptloom.operations.project import open_project

    open_project()
    from acquisition.services.scenarios import find_scenarios
    from scriptloom import exports

    for path in exports.export(format, find_scenarios(scenario or []), out):
        say(path)


def align_and_wait(
    names: list[str],
    method: str | None = None,
    granularity: float | None = None,
    *,
    stand_in: bool = True,
) -> None:
    from acquisition.services.scenarios import find_scenarios
    from alignment.services.alignments import request_alignment

    if not (scenarios := find_scenarios(names)):
        raise Refusal("There are no scenarios yet. Add some with `scriptloom import`.")
    jobs = {x: request_alignment(x, method=method, granularity=granularity) for x in scenarios}
    if unfinished := wait_and_tell(jobs, stand_in=stand_in):
        raise Refusal(f"{unfinished} of {counted(len(jobs), 'scenario')} could not be aligned.")
