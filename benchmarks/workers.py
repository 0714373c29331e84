"""Aligning DeScript's 40 scenarios with one worker on one core, and with two on two.

python -m benchmarks.workers [REPEATS]
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

from benchmarks.corpora import corpora_folder
from benchmarks.markdown import section

SCRIPTLOOM = [sys.executable, "-m", "scriptloom"]


def run(*arguments: str | Path) -> None:
    subprocess.run([*SCRIPTLOOM, *arguments], check=True, stdout=subprocess.DEVNULL)


def seconds_with(cores: list[int]) -> float:
    """Time a new project's idle workers, from the first job's request to the last job's end."""
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        os.environ["SCRIPTLOOM_HOME"] = home
        run("import", corpora_folder() / "descript" / "esds")
        database = stack.enter_context(closing(sqlite3.connect(Path(home, "project.sqlite3"))))
        for core in cores:
            command = ["taskset", "--cpu-list", str(core), *SCRIPTLOOM, "worker"]
            worker = stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
            stack.callback(worker.terminate)
        while len(database.execute("SELECT * FROM loomcore_worker").fetchall()) < len(cores):
            time.sleep(0.1)
        run("align")
        span = "SELECT julianday(max(finished_at)) - julianday(min(created_at)) FROM loomcore_job"
        return float(database.execute(span).fetchone()[0]) * 86_400


def main() -> None:
    for name in ("DATABASE_URL", "CELERY_BROKER_URL"):
        os.environ.pop(name, None)
    cores = sorted(os.sched_getaffinity(0))[:2]
    runs = [
        (seconds_with(cores[:1]), seconds_with(cores)) for _ in range(int(*sys.argv[1:] or [3]))
    ]
    one, two = map(median, zip(*runs, strict=True))
    method = f"The embedded set-up with no stored vectors; the median of {len(runs)} runs."
    row = [f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}"]
    print(section("Workers", method, ["One worker", "Two workers", "Times as fast"], [row]))


if __name__ == "__main__":
    main()
