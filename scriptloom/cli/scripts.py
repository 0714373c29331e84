"""`induce`: sequences to scripts, file to file."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
from scriptloom.cli.terminal import note, progress_bar, say


def induce(
    files: Annotated[list[Path], Argument(help="Files of steps, folders or zip archives.")],
    out: Out,
    scenario: ScenarioName = None,
    column: ColumnRoles = None,
    encoding: Encoding = None,
    consent_value: ConsentValues = None,
    method: Annotated[str, Option(metavar="NAME", help=METHOD_HELP)] = "default",
    granularity: Annotated[float, Option(help=GRANULARITY_HELP)] = 1.0,
    links: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Crowd links, as soft evidence.")
    ] = None,
    with_model_written: Annotated[
        bool, Option("--with-model-written", help="Count a model's sequences beside people's.")
    ] = False,
) -> None:
    """Induce each scenario's script from files, with no project."""
    from acquisition.corpus.names import free_slug
    from acquisition.formats.report import describe_files
    from alignment.formats.script_files import write_script_files
    from alignment.induction.batch import induce_each, read_inputs
    from loomcore.messages.wording import counted

    with reading_with(scenario, column, encoding, consent_value) as reading:
        corpus = read_inputs(files, links or [], reading, with_model_written=with_model_written)
    note(*describe_files(reading.files), *corpus.notes)
    with progress_bar() as report:
        scripts = induce_each(corpus, method, granularity, report)
    slugs: set[str] = set()
    for script in scripts:
        slugs.add(slug := free_slug(script.scenario, slugs))
        path, _ = write_script_files(script, out, slug)
        events, sequences = len(script.events), script.sequence_count
        say(f"{path}: {counted(events, 'event')} from {counted(sequences, 'sequence')}")
