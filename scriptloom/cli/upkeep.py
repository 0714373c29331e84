"""`doctor`, `backup` and `restore`: checking a project and keeping it safe."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from scriptloom.cli.terminal import note, say
from scriptloom.operations.project import open_project


def doctor() -> None:
    """Check the database, broker, workers, language resources and settings, with remedies."""
    from scriptloom.operations.doctor import examine

    problems = 0
    for subject, is_well, detail in examine():
        say(f"{subject:<9} {'ok' if is_well else 'PROBLEM':<8} {detail}")
        problems += not is_well
    if problems:
        raise Refusal(f"Found {counted(problems, 'problem')}.")


def backup(
    file: Annotated[Path, Argument(help="The zip archive to write.")],
    allow_missing_files: Annotated[
        bool,
        Option("--allow-missing-files", help="Go without stored files that are lost for good."),
    ] = False,
) -> None:
    """Save the whole project in one file. It is safe while serving."""
    open_project()
    from scriptloom.services.backups.save import back_up

    saved = back_up(file, allow_missing_files=allow_missing_files)
    say(f"Saved {counted(saved.rows, 'row')} and {counted(len(saved.files), 'file')} in {file}")
    _name_missing(saved.missing_files)


def restore(
    file: Annotated[Path, Argument(help="A file that `backup` wrote.")],
    allow_missing_files: Annotated[
        bool,
        Option("--allow-missing-files", help="Go without stored files that the backup lacks."),
    ] = False,
) -> None:
    """Fill an empty project from a backup, on SQLite or PostgreSQL."""
    open_project()
    from scriptloom.services.backups.restore import restore_backup

    restored = restore_backup(file, allow_missing_files=allow_missing_files)
    rows, files = counted(restored.manifest.rows, "row"), counted(len(restored.files), "file")
    say(f"Restored {rows} and {files}.")
    _name_missing(restored.missing_files)


def _name_missing(names: list[str]) -> None:
    note(*(f"The backup lacks {name}." for name in names))
