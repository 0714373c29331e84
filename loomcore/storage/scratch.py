"""Folders for work in progress, kept where those of a killed process can be found again."""

import secrets
import shutil
import time
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Self

from django.conf import settings
from filelock import FileLock

from loomcore.messages.refusal import Refusal


class Scratch:
    """A private folder. It goes when its `with` block ends, or with the last reference to it.

    Its process holds a lock beside it, which the system frees however that process ends.
    """

    def __init__(self) -> None:
        remove_abandoned()
        self.path = scratch_root() / f"{time.time_ns()}-{secrets.token_hex(4)}"
        lock = _lock_of(self.path)
        try:
            scratch_root().mkdir(mode=0o700, parents=True, exist_ok=True)
            lock.acquire()
            self.path.mkdir(mode=0o700)
        except OSError as error:
            remedy = "Check the disk, and SCRIPTLOOM_FILES if you use it."
            raise Refusal(
                f"{scratch_root()} can't be written to ({error.strerror}). {remedy}"
            ) from error
        self.remove = weakref.finalize(self, _remove, self.path, lock)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()


def remove_abandoned() -> None:
    """Remove the folders whose process has died."""
    for folder in _folders():
        with suppress(OSError):  # Also raised while the folder's process holds the lock.
            (lock := _lock_of(folder)).acquire()
            _remove(folder, lock)


def folders_made_before(time_ns: int) -> list[Path]:
    return [folder for folder in _folders() if int(folder.name.partition("-")[0]) < time_ns]


def scratch_root() -> Path:
    return Path(settings.MEDIA_ROOT, "scratch")


def _folders() -> list[Path]:
    return [path for path in scratch_root().glob("*-*/") if path.name.partition("-")[0].isdecimal()]


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), timeout=0, thread_local=False)


def _remove(folder: Path, lock: FileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)
