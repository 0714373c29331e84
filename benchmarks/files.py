"""Importing, exporting, releasing and backing up, on DeScript and on up to a million steps.

python -m benchmarks.files
"""

import os
import sys
import tempfile
from dataclasses import replace
from itertools import count
from pathlib import Path

from benchmarks.corpora import corpora_folder, descript, write_input
from benchmarks.markdown import section
from benchmarks.processes import run_measured

SIZES = (100_000, 1_000_000)


def many_steps(path: Path, steps: int) -> Path:
    """Repeat DeScript's sequences in one scenario, up to this size."""
    originals = [one for case in descript(corpora_folder()) for one in case.sequences]
    sequences = []
    for number in count(1):
        if steps <= 0:
            break
        one = originals[number % len(originals)]
        sequences.append(
            replace(one, scenario="everything", id=str(number), steps=one.steps[:steps])
        )
        steps -= len(one.steps)
    return write_input(path, sequences)


def measure(source: Path, folder: Path) -> dict[str, str]:
    """Time each command as a whole process. The import's time includes setting the project up."""
    os.environ["SCRIPTLOOM_HOME"] = str(folder / "project")
    commands: dict[str, list[str | Path]] = {
        "import": ["import", source],
        "import again": ["import", source],
        "export steps": ["export", "steps", "--out", folder / "steps"],
        "export descript": ["export", "descript", "--out", folder / "descript"],
        "release build": ["release", "build", "1.0"],
        "backup": ["backup", folder / "backup.zip"],
    }
    scriptloom = [sys.executable, "-m", "scriptloom"]
    return {name: str(run_measured([*scriptloom, *command])) for name, command in commands.items()}


def main() -> None:
    os.environ.pop("DATABASE_URL", None)
    with tempfile.TemporaryDirectory() as scratch:
        inputs = {"DeScript": corpora_folder() / "descript"}
        inputs |= {f"{n:,} steps": many_steps(Path(scratch, f"{n}.csv"), n) for n in SIZES}
        costs = [measure(source, Path(scratch, name)) for name, source in inputs.items()]
    rows = [[f"`{name}`", *(one[name] for one in costs)] for name in costs[0]]
    method = "Whole processes on SQLite, with no scripts: wall time and peak memory."
    print(section("Files", method, ["Command", *inputs], rows))


if __name__ == "__main__":
    main()
