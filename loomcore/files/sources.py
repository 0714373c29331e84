"""Turning the files, folders and zip archives that a user names into bytes, within limits."""

import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from loomcore.messages.refusal import Place, Refusal

MAX_FILE_MB = 200
MAX_UNPACKED_MB = 500
MAX_FILES_IN_ARCHIVE = 20_000
# A release holds its data in several forms. These folders hold all of it once.
RELEASE_PARTS = ("steps", "links", "inscript")
RELEASE_SIGNS = ("data/sequences/train.jsonl", "data/stories/train.jsonl")
# "license-renewal.txt" and "readme.xml" are data, and "LICENSE-CC.txt" is not.
NOTICE = re.compile(r"(?:(?i:readme|licen[cs]e(?=\.))|LICEN[CS]E).*\.(?i:txt|md)$")
# zipfile passes on whatever its parts raise.
BROKEN_ARCHIVE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, OverflowError, RuntimeError, ValueError),
)


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    data: bytes
    encoding: str | None = None
    """The encoding that the user named, for a file that isn't UTF-8."""

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    def place(self, line: int | None = None) -> Place:
        return Place(self.name, line)


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_MB * 2**20:
        raise Place(name).refusal(f"The file is over the limit of {MAX_FILE_MB} MB. Split it.")


def read_source(path: Path) -> Source:
    try:
        check_size(str(path), path.stat().st_size)
        return Source(str(path), path.read_bytes())
    except OSError as error:
        raise Place(str(path)).refusal(f"{error.strerror}. Check the path.") from error


def read_sources(paths: Iterable[Path], suffixes: Collection[str]) -> Iterator[Source]:
    """Each named file, and the files with these suffixes in each named folder or archive."""
    for path in paths:
        for file in files_at(path, suffixes):
            yield from unpack(read_source(file), suffixes)


def files_at(path: Path, suffixes: Collection[str]) -> list[Path]:
    """The files that are read for this path: itself, or the wanted ones of a folder."""
    if not path.is_dir():
        return [path]
    files = [file.relative_to(path) for file in path.rglob("*") if file.is_file()]
    wanted = sorted(path / file for file in _wanted(files, suffixes))
    _require_some(wanted, str(path), suffixes)
    return wanted


def unpack(source: Source, suffixes: Collection[str]) -> Iterator[Source]:
    """A zip archive's files, or else the source itself."""
    return unpack_archive(source, suffixes) if source.suffix == ".zip" else iter([source])


def unpack_archive(source: Source, suffixes: Collection[str]) -> Iterator[Source]:
    """The archive's wanted files. They are read in memory, so no name in it can lead anywhere."""
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            for member in _wanted_members(archive, source, suffixes):
                with archive.open(member) as file:
                    yield Source(f"{source.name}/{member.filename}", file.read(member.file_size))
    except Refusal:
        raise
    except BROKEN_ARCHIVE as error:
        message = f"The archive can't be opened ({error}). Zip it again, with no password."
        raise source.place().refusal(message) from error


def _wanted_members(
    archive: zipfile.ZipFile, source: Source, suffixes: Collection[str]
) -> list[zipfile.ZipInfo]:
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    chosen = _wanted([PurePath(member.filename) for member in members], suffixes)
    wanted = [one for one in members if PurePath(one.filename) in chosen and not one.is_dir()]
    unpacked_size = sum(member.file_size for member in wanted)
    if len(members) > MAX_FILES_IN_ARCHIVE or unpacked_size > MAX_UNPACKED_MB * 2**20:
        raise source.place().refusal(
            f"The archive is over the limit of {MAX_FILES_IN_ARCHIVE:,} files or "
            f"{MAX_UNPACKED_MB} MB unpacked. Split it."
        )
    for member in wanted:
        check_size(f"{source.name}/{member.filename}", member.file_size)
    _require_some(wanted, source.name, suffixes)
    return wanted


def _wanted(paths: Sequence[PurePath], suffixes: Collection[str]) -> set[PurePath]:
    found = set(paths)
    releases = {
        path.parent
        for path in paths
        if path.name == "SHA256SUMS" and any(path.parent / x in found for x in RELEASE_SIGNS)
    }

    def is_copy(path: PurePath) -> bool:
        folders = path.parents[:3]  # No file of a release lies deeper.
        return any(x.name and x.parent in releases and x.name not in RELEASE_PARTS for x in folders)

    return {path for path in found if _is_wanted(path, suffixes) and not is_copy(path)}


def _is_wanted(path: PurePath, suffixes: Collection[str]) -> bool:
    hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in path.parts)
    return path.suffix.lower() in suffixes and not hidden and not NOTICE.match(path.name)


def _require_some(files: Collection[object], name: str, suffixes: Collection[str]) -> None:
    if not files:
        raise Place(name).refusal(f"It holds no {', '.join(sorted(suffixes))} file.")
