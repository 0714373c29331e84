"""Sends 1,200 arrivals, 100 at a time, to 40 scenarios of 25 places, then again with a SIGKILL."""

import argparse
import os
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.campaign_crowd import FAILED, FULL, STORED, send_crowd
from benchmarks.campaign_planting import Steps
from benchmarks.markdown import Cell, section
from tests.support.project import Project, Server

SCENARIOS, QUOTA, ARRIVALS, AT_ONCE = 40, 25, 1_200, 100
ANSWERED = """
    SELECT c.platform_id, COUNT(*) FROM acquisition_contributor c
    JOIN acquisition_visit v ON v.contributor_id = c.id
    JOIN acquisition_assignment a ON a.visit_id = v.id
    JOIN acquisition_step s ON s.sequence_id = a.sequence_id GROUP BY c.platform_id"""
ACTIONS = ("get ready", "fetch the things", "start", "do the main part", "check", "tidy", "leave")


def answers(count: int) -> list[Steps]:
    return [tuple(f"{action} ({number})" for action in ACTIONS) for number in range(count)]


def start(project: Project, scenarios: int, quota: int) -> tuple[Server, str]:
    names = [part for n in range(scenarios) for part in ("--scenario", f"activity {n}")]
    output = project.run("campaign", "create", "load", *names, "--quota", quota, "--open")
    server = project.serve()
    link = server.url + urlsplit(output.splitlines()[-1]).path
    send_crowd(f"{server.url}/admin/login/", answers(1), 1)  # Waits until it has started.
    return server, link


def kill_in_mid_run(server: Server, link: str, arrivals: int) -> list[str]:
    """Kill the server under load, and return who had been told that their answer is stored."""
    acknowledged: list[str] = []

    def note(person: str) -> None:
        acknowledged.append(person)
        if len(acknowledged) >= arrivals // 3:
            with suppress(ProcessLookupError):
                os.killpg(server.process.pid, signal.SIGKILL)

    send_crowd(link, answers(arrivals), min(AT_ONCE, arrivals // 4), on_acknowledged=note)
    return acknowledged


def missing(project: Project, acknowledged: Iterable[str]) -> list[str]:
    steps = dict(project.query(ANSWERED))
    return [person for person in acknowledged if steps.get(person) != len(ACTIONS)]


def cpu_seconds(pids: Iterable[int]) -> float:
    ticks = 0
    for pid in pids:
        with suppress(FileNotFoundError):
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            ticks += int(fields[11]) + int(fields[12])
    return ticks / os.sysconf("SC_CLK_TCK")


def web_pids(server: Server) -> Iterator[int]:
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_ours = os.getpgid(int(folder.name)) == server.process.pid
            if is_ours and b"gunicorn" in (folder / "cmdline").read_bytes():
                yield int(folder.name)


def _database_pids(project: Project) -> list[int]:
    if "DATABASE_URL" not in project.env:
        return []
    own = "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
    return [pid for (pid,) in project.query(own)]


@contextmanager
def new_project() -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as home, closing(Project(Path(home))) as project:
        yield project


def _load(scale: int, assets: bool) -> list[Cell]:
    with new_project() as project:
        server, link = start(project, SCENARIOS, QUOTA * scale)
        web, began = cpu_seconds(web_pids(server)), time.perf_counter()
        ends = Counter(send_crowd(link, answers(ARRIVALS * scale), AT_ONCE, assets=assets))
        seconds = time.perf_counter() - began
        web = cpu_seconds(web_pids(server)) - web
        database = cpu_seconds(_database_pids(project))
        rows = project.query("SELECT COUNT(*) FROM acquisition_sequence GROUP BY scenario_id")
    sizes = [size for (size,) in rows]
    return [
        "with CSS and scripts" if assets else "pages",
        *(sum(sizes), f"{min(sizes)} to {max(sizes)}", ends[FULL], ends[FAILED]),
        f"{ends[STORED] / seconds:.0f}",
        *(f"{cpu / ends[STORED]:.4f}" for cpu in (web, database)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=1, help="Multiplies places and arrivals.")
    scale = parser.parse_args().scale
    rows = [_load(scale, assets) for assets in ((False, True) if scale == 1 else (False,))]
    header = ["Fetched", "Stored", "A scenario", "Told full", "Errors", "Sessions/s"]
    method = "Rate and CPU seconds are for each stored answer, so turning people away counts too."
    print(section("Load", method, [*header, "Web CPU", "PostgreSQL CPU"], rows))
    with new_project() as project:
        acknowledged = kill_in_mid_run(*start(project, SCENARIOS, QUOTA), ARRIVALS)
        row = [len(acknowledged), len(missing(project, acknowledged))]
    method = "The web server and the worker are killed after a third of the arrivals."
    print(section("SIGKILL", method, ["Acknowledged", "Missing"], [row]))


if __name__ == "__main__":
    main()
