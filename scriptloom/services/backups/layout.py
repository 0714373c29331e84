"""What a backup holds: one zip archive that any database can take.

`manifest.json` names the applied migrations and describes every other member. `tables/` has a JSON
line for each row, and `files/` has the stored files. Format 1 gave columns and numbers of rows, and
format 2 adds the checksums and the lists of files.
"""

from collections.abc import Callable, Iterable
from typing import Any

from django.apps.registry import Apps
from django.db import models
from pydantic import BaseModel

FORMAT = 2
MANIFEST = "manifest.json"
FILES = "files/"
# Logins, signs of life and vectors: a project does without them, or makes them anew.
LEFT_OUT = {
    "sessions.session",
    "loomcore.worker",
    "loomcore.vectorbatch",
    "scriptloom.loginattempt",
}

Tables = dict[str, type[models.Model]]


class SavedTable(BaseModel):
    columns: list[str]
    rows: int
    sha256: str | None = None


class SavedFile(BaseModel):
    size: int
    sha256: str


class BackupOrigin(BaseModel):
    """The fields that every format has, which tell a later format from a damaged manifest."""

    format: int
    scriptloom: str
    migrations: list[tuple[str, str]]


class BackupManifest(BackupOrigin):
    tables: dict[str, SavedTable]
    files: dict[str, SavedFile] = {}
    missing_files: list[str] = []
    """The lost files that rows name, and that the owner chose to go without."""

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())


def table_member(label: str) -> str:
    return f"tables/{label}.jsonl"


def saved_tables(schema: Apps) -> Tables:
    return {
        model._meta.label_lower: model
        for model in schema.get_models(include_auto_created=True)
        if model._meta.label_lower not in LEFT_OUT and not model._meta.proxy
    }


def columns_of(model: type[models.Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]


def named_files(
    tables: Tables, rows_of: Callable[[str], Iterable[dict[str, Any]]]
) -> dict[str, str | None]:
    """Return the files that rows name, each with the checksum it must match if its row has one."""
    return {
        str(row[field.attname]): row.get("sha256")
        for label, model in tables.items()
        for field in model._meta.concrete_fields
        if isinstance(field, models.FileField)
        for row in rows_of(label)
        if row[field.attname]
    }


def some_of(names: list[str]) -> str:
    """List the first five names, so that a message stays short."""
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
