"""The files that a release holds."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from acquisition.models import Scenario
from alignment.models import ScriptVersion
from alignment.script.structure import Script
from alignment.services.versions import load_script
from loomcore.files.writing import write_file
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from scriptloom.exports import EXPORTS
from scriptloom.models import Release
from scriptloom.releases.card import count_contents, dataset_card
from scriptloom.releases.dataset import write_datasets
from scriptloom.releases.numbering import NumberedSelection

Versions = Mapping[Scenario, ScriptVersion | None]


def write_contents(
    release: Release, versions: Versions, folder: Path, report: Progress
) -> dict[str, int]:
    @lru_cache(maxsize=64)
    def script_of(scenario: Scenario) -> Script | None:
        version = versions[scenario]
        return load_script(version) if version else None

    selection, parts = NumberedSelection(list(versions), script_of), {}
    for index, (name, export) in enumerate(EXPORTS.items()):
        report(0.8 * index / len(EXPORTS), f"Writing {export.title}")
        if list(export.write(selection, folder / name)):
            parts[f"{name}/"] = export.summary
    if not (datasets := write_datasets(selection, release.seed, folder)):
        raise Refusal("Its scenarios have no sequences or stories. Collect or import some.")
    card = dataset_card(release, selection, versions, datasets, parts)
    write_file(folder / "README.md", card.encode())
    return count_contents(selection)
