"""Writing a backup. `layout.py` describes what it holds."""

import base64
import hashlib
import json
import os
import shutil
import zipfile
from contextlib import ExitStack
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

from loomcore.files.writing import replacing
from loomcore.messages.refusal import Refusal
from loomcore.services.snapshot import snapshot
from loomcore.storage.copies import note_copy
from scriptloom.services.backups import layout
from scriptloom.services.backups.layout import BackupManifest, SavedFile, SavedTable, saved_tables

BATCH_SIZE = 200


class FilesMissing(Exception):
    def __init__(self, names: set[str]) -> None:
        self.names = names


def back_up(path: Path, *, allow_missing_files: bool = False) -> BackupManifest:
    """Write the project as it is at one moment."""
    if os.path.lexists(path):
        raise Refusal(f"{path} is already there. Give the backup a name of its own.")
    note_copy("Backup", path)
    lost: set[str] = set()
    while True:
        try:
            with replacing(path) as draft, snapshot():
                return _write(draft, lost)
        except FilesMissing as missing:
            # Training or an erasure can remove a file just after the snapshot. That one isn't lost.
            lost |= missing.names & _stored_files().keys()
        if lost and not allow_missing_files:
            raise Refusal(
                f"No backup was written. In {settings.MEDIA_ROOT}, these files are missing, "
                f"unreadable or not the project's: {layout.some_of(sorted(lost))}. Check "
                "SCRIPTLOOM_FILES. If they are truly lost, add --allow-missing-files."
            )


def _write(draft: Path, lost: set[str]) -> BackupManifest:
    draft.touch(mode=0o600)
    with draft.open("wb") as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            stored = _stored_files()
            files = {name: _write_file(archive, name, known) for name, known in stored.items()}
            missing = {name for name, saved in files.items() if not saved}
            if missing - lost:
                raise FilesMissing(missing)
            manifest = BackupManifest(
                format=layout.FORMAT,
                scriptloom=version("scriptloom"),
                migrations=MigrationLoader(connection).graph.leaf_nodes(),
                tables={x: _write_table(archive, model) for x, model in saved_tables(apps).items()},
                files={name: saved for name, saved in files.items() if saved},
                missing_files=sorted(missing),
            )
            archive.writestr(layout.MANIFEST, manifest.model_dump_json(indent=1))
        file.flush()
        os.fsync(file.fileno())  # A network drive says only now that it is full.
    return manifest


def _stored_files() -> dict[str, str | None]:
    tables = saved_tables(apps)
    return layout.named_files(tables, lambda x: tables[x]._base_manager.order_by("pk").values())


def _write_file(archive: zipfile.ZipFile, name: str, known: str | None) -> SavedFile | None:
    """Copy a file into the archive. Return None if it is unreadable or not the row's own."""
    with ExitStack() as closing:
        try:
            stored = closing.enter_context(Path(settings.MEDIA_ROOT, name).open("rb"))
            checksum = hashlib.file_digest(stored, "sha256").hexdigest()
        except OSError:
            return None
        if known and checksum != known:
            return None
        stored.seek(0)
        with archive.open(layout.FILES + name, "w", force_zip64=True) as copy:
            shutil.copyfileobj(stored, copy)
        return SavedFile(size=stored.tell(), sha256=checksum)


def _write_table(archive: zipfile.ZipFile, model: type[models.Model]) -> SavedTable:
    columns, count, checksum = layout.columns_of(model), 0, hashlib.sha256()
    rows = model._base_manager.order_by("pk").values_list(*columns).iterator(BATCH_SIZE)
    # A batch holds text, since a parsed script takes many times the memory.
    encoded = map(json.JSONEncoder(default=_as_text).encode, rows)
    name = layout.table_member(model._meta.label_lower)
    with archive.open(name, "w", force_zip64=True) as member:
        while batch := list(islice(encoded, BATCH_SIZE)):
            member.write(lines := "".join(f"{row}\n" for row in batch).encode())
            checksum.update(lines)
            count += len(batch)
    return SavedTable(columns=columns, rows=count, sha256=checksum.hexdigest())


def _as_text(value: object) -> str:
    """Write a value in the form that its field's `to_python` reads."""
    is_binary = isinstance(value, bytes | memoryview)
    return base64.b64encode(value).decode() if is_binary else str(value)  # type: ignore[arg-type]
