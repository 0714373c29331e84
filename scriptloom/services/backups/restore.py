"""Filling an empty project from a backup: all of it, or nothing."""

import hashlib
import shutil
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from loomcore.files.writing import replacing
from loomcore.messages.refusal import Refusal
from loomcore.services.chat_runs import end_sending
from loomcore.storage.copies import note_copy
from scriptloom.models import Release
from scriptloom.operations.upgrades import upgrade
from scriptloom.services.backups.checks import CheckedBackup, checked_backup, reading, rows_of
from scriptloom.services.backups.layout import FILES, saved_tables

BATCH_SIZE = 1_000
APPS_WITH_DATA = {"acquisition", "alignment", "textmapping", "prediction"}


def restore_backup(path: Path, *, allow_missing_files: bool = False) -> CheckedBackup:
    """Restore a backup, whose logins take the place of the project's.

    It is loaded at its own migrations, and then upgraded like any project of that version.
    """
    _refuse_unless_empty()
    with checked_backup(path, allow_missing_files=allow_missing_files) as backup:
        new_files = [name for name in backup.files if not _is_in_place(backup, name)]
        with ExitStack() as undoing:
            # The transaction takes back dropped tables too, even if this process is killed.
            # SQLite changes its schema in one only if its checks were off before that began.
            with connection.constraint_checks_disabled(), transaction.atomic():
                _refuse_unless_empty()  # Checking a large backup takes a while.
                _make_empty_tables(backup.manifest.migrations)
                _load_tables(backup)
                end_sending()
                for name in new_files:
                    undoing.callback(_copy_file(backup, name).unlink)
            undoing.pop_all()
    note_copy("Backup", path)
    try:
        upgrade()
    except (Refusal, OperationalError) as error:
        raise Refusal(
            f"The backup is restored, with its logins, but upgrading it failed ({error}). Mend "
            "that, and the next command finishes the upgrade."
        ) from error
    return backup


def _refuse_unless_empty() -> None:
    with_data = (x for x in saved_tables(apps).values() if x._meta.app_label in APPS_WITH_DATA)
    if Release.objects.exists() or any(model._base_manager.exists() for model in with_data):
        raise Refusal(
            "This project holds data, and a restore would replace it. Point SCRIPTLOOM_HOME, and "
            "DATABASE_URL if you use it, at an empty folder and database."
        )


def _is_in_place(backup: CheckedBackup, name: str) -> bool:
    """Say whether the file is there already, as after a move to another database.

    A different file of that name belongs to another project, so the restore is refused.
    """
    path = Path(settings.MEDIA_ROOT, name)
    try:
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() == backup.files[name]:
                return True
        cause = "is already there, and differs from the backup's"
    except FileNotFoundError:
        return False
    except OSError as error:
        cause = f"can't be used ({error.strerror})"
    raise Refusal(f"{path} {cause}. Point SCRIPTLOOM_FILES at an empty folder.")


def _make_empty_tables(migrations: list[tuple[str, str]]) -> None:
    ours = [*connection.introspection.django_table_names(only_existing=True), "django_migrations"]
    with connection.cursor() as cursor:
        drop = connection.SchemaEditorClass.sql_delete_table
        for table in ours:
            cursor.execute(drop % {"table": connection.ops.quote_name(table)})
    MigrationExecutor(connection).migrate(migrations)
    if connection.vendor == "postgresql":
        # A migration that adds a foreign key has it checked at once, until the transaction ends.
        connection.cursor().execute("SET CONSTRAINTS ALL DEFERRED")


def _load_tables(backup: CheckedBackup) -> None:
    for label in backup.tables:
        with reading(f"The table {label}"):
            _load_table(backup, label)
    with reading("The links between its tables"):
        connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [*backup.tables.values()]):
            cursor.execute(statement)


def _load_table(backup: CheckedBackup, label: str) -> None:
    model, rows = backup.tables[label], rows_of(backup.archive, backup.manifest, label)
    fields = {field.attname: field for field in model._meta.concrete_fields}
    found = (model(**{name: fields[name].to_python(x) for name, x in row.items()}) for row in rows)
    while batch := list(islice(found, BATCH_SIZE)):
        model._base_manager.bulk_create(batch)


def _copy_file(backup: CheckedBackup, name: str) -> Path:
    with replacing(path := Path(settings.MEDIA_ROOT, name)) as draft:
        draft.touch(mode=settings.FILE_UPLOAD_PERMISSIONS)
        with backup.archive.open(FILES + name) as saved, draft.open("wb") as copy:
            shutil.copyfileobj(saved, copy)
    return path
