"""The command line. Commands import what they need when they run, so that it starts quickly."""

import sys

import typer

from acquisition.corpus.cleaning import printable
from loomcore.messages.refusal import Refusal
from loomcore.runtime.tuning import tune_for_a_command
from scriptloom.cli import (
    campaign,
    demo,
    erase,
    evaluate,
    files,
    generate,
    narratives,
    norms,
    predict,
    prolific,
    release,
    revise,
    score,
    scripts,
    serve,
    stories,
    upkeep,
    variables,
)
from scriptloom.cli.help import COMMAND_NAMES, ByStage
from scriptloom.operations.project import database_refusal, open_project, start_django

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
app.command()(serve.serve)
app.add_typer(campaign.app, name="campaign")
app.add_typer(prolific.app, name="prolific")
app.command("import")(files.import_files)
app.add_typer(variables.app, name="variables")
app.command()(erase.erase)
app.command()(scripts.align)
app.command()(revise.revise)
app.command()(stories.map_stories)
app.command()(norms.norms)
app.command()(files.export)
app.add_typer(release.app, name="release")
app.command()(predict.train)
app.command()(predict.predict)
app.command()(generate.fine_tune)
app.command()(generate.generate)
app.command()(generate.probe)
app.command()(generate.clean)
app.command()(scripts.induce)
app.command("map")(stories.map_files)
app.command()(score.score)
app.command()(narratives.schemas)
app.command()(narratives.story_events)
app.add_typer(evaluate.app, name="evaluate")
app.command()(serve.worker)
app.command()(upkeep.doctor)
app.command()(upkeep.backup)
app.command()(upkeep.restore)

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

        if not isinstance(error, InterfaceError | OperationalError):
            raise
        _refuse(database_refusal(error))


def _refuse(refusal: Refusal) -> None:
    sys.exit(f"Error: {printable(str(refusal))}")


def _ran_django_command(arguments: list[str]) -> bool:
    if not arguments or arguments[0].startswith("-") or arguments[0] in COMMAND_NAMES:
        return False
    from django.contrib import admin
    from django.core import management

    start_django()
    if arguments[0] not in management.get_commands():
        return False
    if arguments[0] not in WORK_WITHOUT_MIGRATING:
        open_project()
    admin.autodiscover()  # So that `check` sees the admin's pages.
    management.execute_from_command_line(["scriptloom", *arguments])
    return True
