"""The command line. Commands import what they need when they run, so that it starts quickly."""

import sys

import typer

from acquisition.corpus.cleaning import printable
from loomcore.messages.refusal import Refusal
from loomcore.runtime.tuning import tune_for_a_command
from scriptloom.cli import (
    campaign,
    clean,
    data,
    demo,
    erase,
    generate,
    mapping,
    narratives,
    predict,
    prolific,
    release,
    review,
    serve,
    stories,
    story_events,
    upkeep,
)
from scriptloom.cli import scripts as induce
from scriptloom.cli.evaluate import cloze, generation, scripts
from scriptloom.cli.evaluate import stories as entailment
from scriptloom.cli.help import ByStage

app = typer.Typer(
    name="scriptloom",
    cls=ByStage,
    help="Collect the usual steps of everyday activities and turn them into script graphs.",
    epilog="Django's commands work too, such as changepassword and createsuperuser.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(demo.demo)
app.command()(induce.induce)
app.command("import")(data.import_files)
app.command()(erase.erase)
app.command()(data.align)
app.command()(data.export)
app.command()(serve.serve)
app.command()(serve.worker)
app.command()(upkeep.doctor)
app.command()(upkeep.backup)
app.command()(upkeep.restore)
app.add_typer(release.app, name="release")
app.add_typer(campaign.commands)
app.add_typer(prolific.app, name="prolific")
app.add_typer(mapping.commands)
app.add_typer(stories.commands)
app.add_typer(predict.commands)
app.command()(narratives.schemas)
app.command()(story_events.story_events)
app.add_typer(generate.commands)
app.command()(clean.clean)
scripts.app.add_typer(review.evaluations)
scripts.app.add_typer(mapping.evaluations)
scripts.app.add_typer(entailment.evaluations)
scripts.app.add_typer(cloze.evaluations)
scripts.app.add_typer(generation.evaluations)
app.add_typer(scripts.app, name="evaluate")

WORK_WITHOUT_MIGRATING = {"check", "makemigrations", "migrate", "showmigrations", "sqlmigrate"}


def main() -> None:
    tune_for_a_command()
    for stream in (sys.stdout, sys.stderr):
        # People's text must not crash a terminal that has another encoding.
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        if not _ran_django_command(sys.argv[1:]):
            app(prog_name="scriptloom")
    except Refusal as refusal:
        _refuse(refusal)
    except Exception as error:
        from django.db import InterfaceError, OperationalError

        from scriptloom.operations.project import database_refusal

        if not isinstance(error, InterfaceError | OperationalError):
            raise
        _refuse(database_refusal(error))


def _refuse(refusal: Refusal) -> None:
    sys.exit(f"Error: {printable(str(refusal))}")


def _ran_django_command(arguments: list[str]) -> bool:
    ours = typer.main.get_group(app).commands
    if not arguments or arguments[0].startswith("-") or arguments[0] in ours:
        return False
    from django.core import management

    from scriptloom.operations.project import open_project, start_django

    start_django()
    if arguments[0] not in management.get_commands():
        return False
    if arguments[0] not in WORK_WITHOUT_MIGRATING:
        open_project()
    management.execute_from_command_line(["scriptloom", *arguments])
    return True
