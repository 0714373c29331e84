"""Getting deleted text out of the bytes of an SQLite database.

`secure_delete` zeroes a row, but neither its older states in the write-ahead log nor the copies
that stay behind when SQLite moves rows between pages. Only VACUUM reaches those.

The file's `user_version` counts the deletions that still wait for this.
"""

import sqlite3
from contextlib import closing

from django.db import connection

# A checkpoint keeps writers out for as long as it waits for readers.
CHECKPOINT_WAIT_MS = 50
IS_READ = "a release, backup or other long read has the database open"


def ask_for_wipe() -> None:
    """Note that the file needs wiping. Call this in the transaction that deletes the text."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(f"PRAGMA user_version = {_waiting(connection.connection) + 1}")


def try_to_wipe() -> str | None:
    """Wipe the file without waiting for readers. Return what is in the way, if anything is."""
    if connection.vendor != "sqlite":
        return None
    if connection.in_atomic_block:
        return IS_READ
    path = connection.settings_dict["NAME"]
    patience = connection.settings_dict["OPTIONS"]["timeout"]
    try:
        with closing(sqlite3.connect(path, patience, isolation_level=None)) as database:
            if waiting := _waiting(database):
                if not _empty_log(database):
                    return IS_READ
                _rewrite(database, waiting)
            return None if _empty_log(database) else IS_READ
    except sqlite3.OperationalError as error:
        return f"the file can't be rewritten ({error})"


def _waiting(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _rewrite(database: sqlite3.Connection, served: int) -> None:
    database.execute("VACUUM")
    database.execute("BEGIN IMMEDIATE")
    if _waiting(database) == served:
        database.execute("PRAGMA user_version = 0")
    database.execute("COMMIT")


def _empty_log(database: sqlite3.Connection) -> bool:
    (usual_wait,) = database.execute("PRAGMA busy_timeout").fetchone()
    database.execute(f"PRAGMA busy_timeout = {CHECKPOINT_WAIT_MS}")
    database.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()  # Copies while others write.
    is_busy, *_ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    database.execute(f"PRAGMA busy_timeout = {usual_wait}")
    return not is_busy
