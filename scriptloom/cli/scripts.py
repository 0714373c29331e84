"""`induce` and `align`: sequences to scripts, from file to file or in the stored project."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from acquisition.corpus.cleaning import free_slugs
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from scriptloom.cli import options
from scriptloom.cli.terminal import note, progress_bar, say, wait_and_tell
from scriptloom.operations.project import open_project


def induce(
    files: Annotated[list[Path], Argument(help="Files of steps, folders or zip archives.")],
    out: options.Out,
    scenario: options.ScenarioName = None,
    column: options.ColumnRoles = None,
    variable: options.VariableColumns = None,
    encoding: options.Encoding = None,
    consent_value: options.ConsentValues = None,
    method: Annotated[str, Option(metavar="NAME", help=options.METHOD_HELP)] = "default",
    granularity: Annotated[float, Option(help=options.GRANULARITY_HELP)] = 1.0,
    language: options.Language = None,
    links: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Crowd links, as soft evidence.")
    ] = None,
    with_model_written: Annotated[
        bool, Option("--with-model-written", help="Count a model's sequences beside people's.")
    ] = False,
    full: options.FullGraph = False,
) -> None:
    """Induce each scenario's script from files, with no project."""
    from acquisition.corpus.language_tags import chosen_tag
    from acquisition.corpus.variables import rare_value_warnings
    from acquisition.corpus.writers import writers_in
    from acquisition.formats.report import describe_files
    from acquisition.formats.variables_table import variables_table
    from alignment.formats.script_files import write_script_files
    from alignment.induction.batch import induce_each, read_inputs
    from alignment.induction.outcome import outcome

    tag = chosen_tag(language)
    with options.reading_with(
        scenario, column, encoding, consent_value, variable=variable
    ) as reading:
        corpus = read_inputs(files, links or [], reading, with_model_written=with_model_written)
    note(*describe_files(reading.files), *corpus.notes)
    slugs = free_slugs((found.name for found in corpus.scenarios), ())
    with (
        progress_bar() as report,
        closing(induce_each(corpus, method, granularity, report, tag)) as each,
    ):
        for script, found, slug in zip(each, corpus.scenarios, slugs, strict=True):
            path, _ = write_script_files(script, out, slug, full=full)
            say(f"{path}: {outcome(len(script.events), script.sequence_count, script.language)}")
            if variable:
                values, writers = found.variables, writers_in(found.sequences_by_id.values())
                table = variables_table(values, found.sequences_by_id, writers)
                say(table.write(out / f"{slug}.variables.csv"))
                note(*rare_value_warnings(values, writers))


def align(
    scenarios: Annotated[list[str] | None, Argument(help="By default, all.")] = None,
    method: Annotated[str | None, Option(metavar="NAME", help=options.METHOD_HELP)] = None,
    granularity: Annotated[float | None, Option(help=options.GRANULARITY_HELP)] = None,
    language: options.Language = None,
) -> None:
    """Align scenarios and wait for their scripts. Each keeps the settings that it last had."""
    open_project()
    if language and not scenarios:
        raise Refusal("--language stays with a scenario, so name the scenarios that it is for.")
    align_and_wait(scenarios or [], method, granularity, language)


def align_and_wait(
    names: list[str],
    method: str | None = None,
    granularity: float | None = None,
    language: str | None = None,
    *,
    stand_in: bool = True,
) -> None:
    from acquisition.services.scenarios import find_scenarios
    from alignment.services.alignments import request_alignment

    if not (scenarios := find_scenarios(names)):
        raise Refusal("There are no scenarios yet. Add some with `scriptloom import`.")
    jobs = {
        x: request_alignment(x, method=method, granularity=granularity, language=language)
        for x in scenarios
    }
    if unfinished := wait_and_tell(jobs, stand_in=stand_in):
        raise Refusal(f"{unfinished} of {counted(len(jobs), 'scenario')} could not be aligned.")
