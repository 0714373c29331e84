"""Checking a backup from end to end, without touching the project."""

import hashlib
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from django.db import OperationalError
from django.db.migrations.loader import MigrationLoader
from pydantic import ValidationError

from loomcore.messages.refusal import Place, Refusal
from loomcore.messages.validation import first_fault
from loomcore.messages.wording import counted
from scriptloom.services.backups import layout
from scriptloom.services.backups.layout import FILES, FORMAT, BackupManifest, some_of, table_member

MAX_MANIFEST_BYTES = 10 * 2**20


class Damage(Exception):
    """The backup is damaged. The message is a sentence that says how."""


class Measured(NamedTuple):
    size: int
    lines: int
    sha256: str


@dataclass
class CheckedBackup:
    archive: zipfile.ZipFile
    manifest: BackupManifest
    tables: layout.Tables
    """The models as they were when the backup was made."""
    files: dict[str, str]
    """The checksum of each file that a row names and the archive has."""
    missing_files: list[str]


@contextmanager
def checked_backup(path: Path, *, allow_missing_files: bool) -> Iterator[CheckedBackup]:
    """Open and check a backup. `Damage` that shows only while it is used becomes a refusal too."""
    place = Place(str(path))
    try:
        with reading("The archive"):
            archive = zipfile.ZipFile(path)
        with archive:
            backup = _check(archive, _manifest(archive, place))
            unforeseen = sorted({*backup.missing_files} - {*backup.manifest.missing_files})
            if unforeseen and not allow_missing_files:
                raise place.refusal(
                    f"It lacks {some_of(unforeseen)}. Nothing was changed. Try another copy, or "
                    "add --allow-missing-files to restore the rest."
                )
            yield backup
    except Damage as damage:
        raise place.refusal(f"{damage} Nothing was changed. Try another copy.") from damage


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Turn any error in reading this part of the backup into `Damage`."""
    try:
        yield
    except (Damage, Refusal, OperationalError):
        raise
    except Exception as error:  # zipfile, each compression and each field have their own errors.
        cause = str(getattr(error, "strerror", None) or error).partition("\n")[0][:200]
        raise Damage(f"{what} can't be read ({cause or type(error).__name__}).") from error


def rows_of(
    archive: zipfile.ZipFile, manifest: BackupManifest, label: str
) -> Iterator[dict[str, Any]]:
    columns = manifest.tables[label].columns
    with reading(f"The table {label}"), archive.open(table_member(label)) as lines:
        for line in lines:
            yield dict(zip(columns, json.loads(line), strict=True))


def _manifest(archive: zipfile.ZipFile, place: Place) -> BackupManifest:
    no_backup = place.refusal("This is no backup. Name a file that `scriptloom backup` wrote.")
    if layout.MANIFEST not in archive.namelist():
        raise no_backup
    with reading("Its manifest"), archive.open(layout.MANIFEST) as file:
        text = file.read(MAX_MANIFEST_BYTES)
    try:
        origin = layout.BackupOrigin.model_validate_json(text)
    except ValidationError as error:
        raise no_backup from error
    if origin.format > FORMAT or {*origin.migrations} - MigrationLoader(None).graph.nodes.keys():
        raise place.refusal(f"A later Scriptloom ({origin.scriptloom}) wrote it. Upgrade first.")
    try:
        return BackupManifest.model_validate_json(text)
    except ValidationError as error:
        raise Damage(f"Its manifest is damaged. {first_fault(error)}") from error


def _check(archive: zipfile.ZipFile, manifest: BackupManifest) -> CheckedBackup:
    tables = _tables_of(manifest)
    for label in tables:
        _check_table(archive, manifest, label)
    present = {x.removeprefix(FILES) for x in archive.namelist() if x.startswith(FILES)}
    named = layout.named_files(tables, partial(rows_of, archive, manifest))
    for name in [*present, *named]:
        if name.startswith("/") or ".." in name.split("/") or {"\\", "\0"} & {*name}:
            raise Damage(f'The file name "{name[:200]}" leads outside the folder of stored files.')
    files = {x: _check_file(archive, manifest, x, named[x]) for x in named if x in present}
    return CheckedBackup(archive, manifest, tables, files, sorted(named.keys() - present))


def _tables_of(manifest: BackupManifest) -> layout.Tables:
    """Return the tables of the backup's migrations, which must be exactly those that it lists."""
    if "scriptloom" not in dict(manifest.migrations):
        raise Damage("Its manifest lacks migrations.")
    tables = layout.saved_tables(MigrationLoader(None).project_state(manifest.migrations).apps)
    if lacking := sorted(tables.keys() - manifest.tables.keys()):
        raise Damage(f"It lacks the table {some_of(lacking)}.")
    if strange := sorted(manifest.tables.keys() - tables.keys()):
        raise Damage(f"Its migrations make no table {some_of(strange)}.")
    for label, model in tables.items():
        if sorted(manifest.tables[label].columns) != sorted(layout.columns_of(model)):
            raise Damage(f"The columns of {label} aren't those of its migrations.")
    return tables


def _check_table(archive: zipfile.ZipFile, manifest: BackupManifest, label: str) -> None:
    if table_member(label) not in archive.namelist():
        raise Damage(f"It lacks the table {label}.")
    saved, found = manifest.tables[label], _measure(archive, table_member(label))
    if found.lines != saved.rows:
        raise Damage(f"The table {label} has {counted(found.lines, 'row')}, not {saved.rows:,}.")
    if manifest.format > 1 and found.sha256 != saved.sha256:
        raise Damage(f"The table {label} doesn't match its checksum.")


def _check_file(
    archive: zipfile.ZipFile, manifest: BackupManifest, name: str, known: str | None
) -> str:
    saved, found = manifest.files.get(name), _measure(archive, FILES + name)
    is_as_saved = saved and (saved.size, saved.sha256) == (found.size, found.sha256)
    if (manifest.format > 1 and not is_as_saved) or (known and known != found.sha256):
        raise Damage(f"The file {name} doesn't match its checksum.")
    return found.sha256


def _measure(archive: zipfile.ZipFile, member: str) -> Measured:
    size, lines, checksum = 0, 0, hashlib.sha256()
    with reading(member), archive.open(member) as file:
        while chunk := file.read(2**20):
            size, lines = size + len(chunk), lines + chunk.count(b"\n")
            checksum.update(chunk)
    return Measured(size, lines, checksum.hexdigest())
