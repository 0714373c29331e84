"""Fetching a language resource into the user's cache, once, from the first source that works."""

import os
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

from loomcore.messages.refusal import Refusal

MAX_SECONDS = 900
MAX_QUOTED_CHARACTERS = 300
PIP_OPTIONS = ("--no-deps", "--no-input", "--disable-pip-version-check", "--retries=1")

Source = Callable[[Path], Path]
"""A source downloads into an empty folder, and returns the folder within it that is kept."""


class SourceFailed(Exception):
    """One source gave nothing that can be used. The next one may."""


@dataclass(frozen=True)
class Resource:
    title: str
    folder_name: str
    sources: Mapping[str, Source]
    """The sources in the order to try them, by the name that the user is shown."""
    remedy: str

    @property
    def folder(self) -> Path:
        return user_cache_path("scriptloom") / self.folder_name

    def fetch(self) -> Path:
        """The resource's folder. It appears by one rename, so it is whole if it exists."""
        if not self.folder.is_dir():
            try:
                self._fetch_under_lock()
            except OSError as error:
                raise Refusal(
                    f'{self.title} can\'t be stored in "{self.folder.parent}": {error.strerror}. '
                    "Make that folder writable, or move it with XDG_CACHE_HOME."
                ) from error
        return self.folder

    def _fetch_under_lock(self) -> None:
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.folder}.lock"):
            if self.folder.is_dir():  # Another process fetched it while this one waited.
                return
            prefix = f"{self.folder_name}.partial-"
            for abandoned in self.folder.parent.glob(f"{prefix}*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            self._try_sources(prefix)

    def _try_sources(self, prefix: str) -> None:
        failures = []
        for name, source in self.sources.items():
            print(f"Fetching {self.title} from {name} (only once) ...", file=sys.stderr)
            with TemporaryDirectory(prefix=prefix, dir=self.folder.parent) as scratch:
                try:
                    source(Path(scratch)).rename(self.folder)
                except SourceFailed as failure:
                    failures.append(f"  {name}: {failure}\n")
                else:
                    print(f"Stored {self.title} in {self.folder}", file=sys.stderr)
                    return
        raise Refusal(
            f"{self.title} can't be fetched.\n{''.join(failures)}{self.remedy} "
            f'Or copy "{self.folder_name}" from another machine\'s cache to "{self.folder}".'
        )


def run_client(*command: str | Path, **environment: str) -> str:
    """Runs a download client, which knows the user's mirrors and proxies, and gives its output."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env=os.environ | environment,
            timeout=MAX_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise SourceFailed(f"not finished after {MAX_SECONDS} seconds") from error
    if done.returncode:
        raise failure_from(done.stdout)
    return done.stdout


def failure_from(output: str) -> SourceFailed:
    """Quotes a client from its first error on, or else its last line."""
    lines = output.strip().splitlines() or ["it gave no reason"]
    first = next((i for i, line in enumerate(lines) if "error" in line.lower()[:20]), -1)
    return SourceFailed(textwrap.shorten(" ".join(lines[first:]), MAX_QUOTED_CHARACTERS))


def run_pip(action: str, *arguments: str | Path) -> None:
    run_client(sys.executable, "-m", "pip", action, *PIP_OPTIONS, *arguments)
