"""`import` and `export`: files into and out of the stored project."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scriptloom.cli import options
from scriptloom.cli.terminal import note, say
from scriptloom.operations.project import open_project


def import_files(
    paths: Annotated[list[Path], Argument(help="Files, folders or zip archives.")],
    scenario: options.ScenarioName = None,
    column: options.ColumnRoles = None,
    variable: options.VariableColumns = None,
    encoding: options.Encoding = None,
    consent_value: options.ConsentValues = None,
    stories: Annotated[
        bool, Option("--stories", help="Read text files as stories, not as lists of steps.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show what was understood, and store nothing.")
    ] = False,
) -> None:
    """Add sequences, gold sets, links and stories. Only what is new is added."""
    open_project()
    from acquisition.formats.reading import SUFFIXES
    from acquisition.services.imports.files import import_sources
    from loomcore.files.sources import read_sources

    with options.reading_with(
        scenario, column, encoding, consent_value, stories, variable
    ) as reading:
        report = import_sources(read_sources(paths, SUFFIXES), reading, dry_run=dry_run)
    for line in (*report.reading, *report.notes):
        (say if dry_run else note)(line)
    say(report)


def export(
    format: Annotated[
        str,
        Argument(
            help="steps, links, variables, scripts, norms, descript, inscript, mentions, "
            "entailment or conllu."
        ),
    ],
    out: options.Out,
    scenario: Annotated[
        list[str] | None, Option(metavar="NAME", help="Repeat for several. By default, all.")
    ] = None,
    full: options.FullGraph = False,
) -> None:
    """Write the project's data to a folder."""
    open_project()
    from acquisition.services.scenarios import find_scenarios
    from scriptloom import exports

    for path in exports.export(format, find_scenarios(scenario or []), out, full=full):
        say(path)
