"""Writing a release's files, and packing them into a zip archive."""

import hashlib
import shutil
import zipfile
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from acquisition.models import Scenario
from alignment.models import ScriptVersion
from alignment.script.structure import Script
from alignment.services.reviews import load_script
from loomcore.files.writing import write_file
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from scriptloom.exports import EXPORTS
from scriptloom.exports.release.card import count_contents, dataset_card
from scriptloom.exports.release.dataset import write_datasets
from scriptloom.exports.release.numbers import NumberedSelection
from scriptloom.models import Release

CHECKSUMS = "SHA256SUMS"


def write_contents(
    release: Release,
    versions: Mapping[Scenario, ScriptVersion | None],
    folder: Path,
    report: Progress,
) -> dict[str, int]:
    """Write every export, the datasets and the card. Return the counts of what they hold."""

    @lru_cache(maxsize=64)
    def script_of(scenario: Scenario) -> Script | None:
        version = versions[scenario]
        return load_script(version) if version else None

    selection = NumberedSelection(
        list(versions), script_of, variables=release.variables, versions=versions
    )
    parts = {}
    for index, (name, export) in enumerate(EXPORTS.items()):
        report(0.8 * index / len(EXPORTS), f"Writing {export.title}")
        if list(export.write(selection, folder / name)):
            parts[f"{name}/"] = export.summary
    if not (datasets := write_datasets(selection, release.seed, folder)):
        raise Refusal("Its scenarios have no sequences or stories. Collect or import some.")
    card = dataset_card(release, selection, versions, datasets, parts)
    write_file(folder / "README.md", card.encode())
    return count_contents(selection)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_checksums(folder: Path) -> None:
    lines = (f"{sha256_of(folder / name)}  {name}\n" for name in _names(folder))
    (folder / CHECKSUMS).write_bytes("".join(lines).encode())


def pack(folder: Path, archive_path: Path) -> None:
    """Pack a folder so that the same files always give the same bytes."""
    with zipfile.ZipFile(archive_path, "w") as archive:
        for name in _names(folder):
            member = zipfile.ZipInfo(name)  # Dated 1980, whenever it was written.
            member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            member.file_size = (folder / name).stat().st_size
            with (folder / name).open("rb") as file, archive.open(member, "w") as packed:
                shutil.copyfileobj(file, packed)


def _names(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in files)
