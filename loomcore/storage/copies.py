"""A list of the copies that were written outside the project, so that erasure can name them."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import connection

from loomcore.storage.scratch import scratch_root

ELSEWHERE = (
    "Imported files, downloads, and any backups, exports, releases or models that were moved or "
    "written on another machine"
)
ON_THE_SERVER = (
    "The PostgreSQL server's own backups, write-ahead log and replicas, and its dead rows until "
    "VACUUM FULL"
)


class OutsideCopy(NamedTuple):
    kind: str
    path: str


def note_copy(kind: str, path: Path) -> None:
    """Note a copy before it is written, so that one that is cut off is known too."""
    if path.is_relative_to(scratch_root()):
        return
    # A command that only reads must work without this list.
    with suppress(OSError), open(_list_path(), "a", opener=_private) as file:
        file.write(json.dumps(OutsideCopy(kind, str(path.absolute()))) + "\n")


def copies_out_of_reach() -> list[str]:
    """List the copies that are still in place, the latest first, and then the untracked kinds."""
    noted = list(dict.fromkeys(reversed(list(_noted()))))
    found = [one for one in noted if os.access(one.path, os.F_OK)]
    folders = sorted({Path(one.path).parent for one in noted if one.kind == "Backup"})
    found += [OutsideCopy("Unfinished file", str(x)) for y in folders for x in y.glob(".*.part")]
    # Earlier versions worked there, and nothing tells which project such a folder is from.
    for name in ("scriptloom-release-*", "scriptloom-predictor-*"):
        left = Path(tempfile.gettempdir()).glob(name)
        found += [OutsideCopy("Left by a job that was killed", str(path)) for path in left]
    others = [ON_THE_SERVER] * (connection.vendor == "postgresql") + [ELSEWHERE]
    return [f"{one.kind}: {one.path}" for one in found] + others


def _noted() -> Iterator[OutsideCopy]:
    with suppress(FileNotFoundError), _list_path().open() as file:
        for line in file:
            with suppress(ValueError):  # A full disk can cut a line short.
                yield OutsideCopy(*json.loads(line))


def _list_path() -> Path:
    return Path(settings.HOME, "copies.jsonl")


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
