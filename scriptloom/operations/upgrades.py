"""Bringing the database up to date, and keeping a copy of it as it was."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from loomcore.files.writing import replacing
from loomcore.messages.refusal import Refusal
from scriptloom.operations.home import home_path, set_up_lock

UPGRADE_LOCK = 0x5C21_7100


def upgrade() -> None:
    with set_up_lock(), _one_machine_at_a_time():
        shipped, applied = _shipped_migrations(), MigrationRecorder(connection).applied_migrations()
        if {app for app, _ in applied.keys() - shipped} & {app for app, _ in shipped}:
            raise Refusal("A newer Scriptloom has used this project. Upgrade this one too.")
        if shipped - applied.keys():
            call_command("migrate", verbosity=0, skip_checks=True)


def copy_before_migrating(plan: list[Any] | None = None, **signal: Any) -> None:
    """On `pre_migrate`, copy an SQLite database. A server's keeper makes its backups."""
    if (
        not plan
        or connection.vendor != "sqlite"
        or not MigrationRecorder(connection).applied_migrations()
    ):
        return
    path = home_path() / "backups" / f"before-upgrade-{datetime.now(UTC):%Y%m%d-%H%M%S}.sqlite3"
    with replacing(path) as draft:
        draft.touch(mode=0o600)
        with closing(sqlite3.connect(draft)) as copy:
            connection.connection.backup(copy)
    print(f"Upgrading the project. Its database as it was is in {path}", file=sys.stderr)


def remove_copies(**signal: Any) -> str | None:
    """On erasure, delete those copies. Their older layout and ids can't be cleaned."""
    folder = home_path() / "backups"
    if not (copies := sorted(folder.glob("before-upgrade-*.sqlite3*")) + _cut_off_copies(folder)):
        return None
    for path in copies:
        with suppress(OSError):
            path.unlink()
    if left := [str(path) for path in copies if path.exists()]:
        return f"Delete what was copied before an upgrade, as erasure can't: {', '.join(left)}."
    return f"Deleted the database's copies from before upgrades, in {folder}."


def _shipped_migrations() -> set[tuple[str, str]]:
    """List the migrations by their files' names, since importing them all slows every command."""
    return {
        (app.label, path.stem)
        for app in apps.get_app_configs()
        for path in Path(app.path, "migrations").glob("[0-9]*.py")
    }


def _cut_off_copies(folder: Path) -> list[Path]:
    """Find half-written copies. A backup in the making is a zip archive, and is left alone."""
    found = []
    for path in sorted(folder.glob(".*.part*")):
        with suppress(OSError), path.open("rb") as file:
            found += [path] * (file.read(2) not in (b"PK", b""))
    return found


@contextmanager
def _one_machine_at_a_time() -> Iterator[None]:
    if connection.vendor != "postgresql":
        yield
        return
    connection.cursor().execute("SELECT pg_advisory_lock(%s)", [UPGRADE_LOCK])
    try:
        yield
    finally:
        connection.close()  # Which gives up the lock, whatever state the connection is in.
