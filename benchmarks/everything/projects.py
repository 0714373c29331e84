"""Keeping a built project, and running each stage on a copy of it."""

import json
import os
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.everything.inputs import SIZES, Inputs
from benchmarks.everything.timings import Timing, is_wanted
from scriptloom.operations.project import open_project

TIMED_STAGES = ("requests", "calls", "commands", "study pages", "study commands")


def measure(size: str, folder: Path, only: str) -> list[Timing]:
    """Time every stage, each on a fresh copy of the project."""
    inputs = Inputs(folder / "inputs")
    timings = [one for one in _built(size, folder, inputs) if is_wanted(one.name, only)]
    for stage in TIMED_STAGES:
        with tempfile.TemporaryDirectory(dir=folder) as out:
            home = shutil.copytree(folder / "project", Path(out, "project"))
            timings += _in_own_process(home, stage, inputs, SIZES[size], Path(out), only)
    return timings


def _built(size: str, folder: Path, inputs: Inputs) -> list[Timing]:
    """Return the timings of the commands that built the project, now or when it was kept."""
    if not (record := folder / "built.json").exists():
        for unfinished in (inputs.folder, folder / "project"):
            shutil.rmtree(unfinished, ignore_errors=True)
        inputs.write(SIZES[size])
        timings = _in_own_process(folder / "project", "build", inputs, SIZES[size])
        record.write_text(json.dumps(timings))
    return [Timing(*row) for row in json.loads(record.read_text())]


def _in_own_process(home: Path, stage: str, *arguments: object) -> list[Timing]:
    """Run a stage in a new process, since a process can open only one project."""
    os.environ["SCRIPTLOOM_HOME"] = str(home)
    with ProcessPoolExecutor(1, get_context("spawn"), open_project) as pool:
        return pool.submit(_run, stage, *arguments).result()


def _run(stage: str, *arguments: object) -> list[Timing]:
    from benchmarks.everything.stages import STAGES  # It needs an open project.

    return list(STAGES[stage](*arguments))
