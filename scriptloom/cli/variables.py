"""`variables`: adding, listing and deleting what the project knows about the writers."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from scriptloom.cli import options
from scriptloom.cli.terminal import note, say, show_columns
from scriptloom.operations.project import open_project

app = Typer(help="Keep facts about the writers, such as age group.", no_args_is_help=True)

Scenarios = Annotated[
    list[str] | None, Option(metavar="NAME", help="Repeat for several. By default, all.")
]


@app.command()
def add(
    file: Annotated[Path, Argument(help="A table with an id in each row.")],
    variable: options.VariableColumns = None,
    id_column: Annotated[
        str, Option("--id", metavar="COLUMN", help="The column of ids. By default, it is found.")
    ] = "",
    scenario: Annotated[str | None, Option(metavar="NAME", help="By default, all.")] = None,
    shown_ids: Annotated[
        bool, Option("--shown-ids", help="The ids are the project's own, as its pages show them.")
    ] = False,
    encoding: options.Encoding = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only count what would be added.")] = False,
) -> None:
    """Join a file's columns to the stored sequences and stories, by their ids or their writers'."""
    open_project()
    from acquisition.services.imports.joins import JoinOptions, join_variables

    joining = JoinOptions(variable or (), id_column, scenario, shown_ids, encoding)
    with options.naming_options():
        report = join_variables(file, joining, dry_run=dry_run)
    note(*report.notes)
    say(report)


@app.command("list")
def list_variables(scenario: Scenarios = None) -> None:
    """Show how many people have each value, and warn of values that few share."""
    open_project()
    from acquisition.services.scenarios import find_scenarios
    from acquisition.services.variables import stored_variables

    if not (listings := stored_variables(find_scenarios(scenario) if scenario else [])):
        return say("There are no variables. Add some with `import --variable` or `variables add`.")
    rows = ((name, x.name, x.texts, x.summary) for name, _, own in listings for x in own)
    show_columns(["Scenario", "Variable", "Texts", "People with each value"], rows)
    return note(*(f"{name}: {x.warning}" for name, _, own in listings for x in own if x.warning))


@app.command()
def delete(
    name: Annotated[str, Argument(help="The variable's name.")], scenario: Scenarios = None
) -> None:
    """Delete a variable's values for good."""
    open_project()
    from acquisition.services.scenarios import find_scenarios
    from acquisition.services.variables import delete_variable

    say(delete_variable(name, find_scenarios(scenario) if scenario else []))
