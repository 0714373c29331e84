"""Sends the same crowd to Potato and to Scriptloom in turn, each in its embedded set-up."""

import argparse
import json
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests

from benchmarks.campaign_crowd import STORED, TIMEOUT_SECONDS, send_crowd
from benchmarks.campaign_load import (
    AT_ONCE,
    SCENARIOS,
    answers,
    cpu_seconds,
    new_project,
    start,
    web_pids,
)
from benchmarks.markdown import section
from tests.support.project import wait_until
from tests.support.servers import free_port, is_listening

CONFIG = {
    "annotation_task_name": "steps",
    "host": "127.0.0.1",
    "task_dir": ".",
    "output_annotation_dir": "answers",
    "data_files": ["items.json"],
    "item_properties": {"id_key": "id", "text_key": "text"},
    "login": {"type": "url_direct", "url_argument": "PROLIFIC_PID"},
    "assignment_strategy": "least_annotated",
    "max_annotations_per_user": 1,
    "completion_code": "FINISHED",
    "annotation_schemes": [{"annotation_type": "text", "name": "steps", "description": "Steps"}],
}
ITEM = re.compile(r"scenario-\d+")

Result = tuple[int, float, float]
"""Finished sessions, seconds and CPU seconds."""


def _potato_session(url: str, number: int, steps: str) -> bool:
    with requests.Session() as web:
        web.trust_env = False
        page = web.get(f"{url}/?PROLIFIC_PID=p{number}", timeout=TIMEOUT_SECONDS).text
        if not (item := ITEM.search(page)):
            return False
        answer = {"instance_id": item[0], "annotations": {"steps:text_box": steps}}
        stored = web.post(f"{url}/updateinstance", json=answer, timeout=TIMEOUT_SECONDS).ok
        onward = {"action": "next_instance", "instance_id": item[0]}
        page = web.post(f"{url}/annotate", json=onward, timeout=TIMEOUT_SECONDS).text
        return stored and "FINISHED" in page


def potato(command: Path, arrivals: int, quota: int) -> Result:
    port, texts = free_port(), ["\n".join(steps) for steps in answers(arrivals)]
    with tempfile.TemporaryDirectory() as folder:
        items = [{"id": f"scenario-{n}", "text": f"activity {n}"} for n in range(SCENARIOS)]
        Path(folder, "items.json").write_text(json.dumps(items))
        Path(folder, "c.yaml").write_text(json.dumps(CONFIG | {"num_annotators_per_item": quota}))
        quiet = subprocess.DEVNULL
        arguments = [command, "start", "c.yaml", "-p", str(port)]
        with subprocess.Popen(arguments, cwd=folder, stdout=quiet, stderr=quiet) as server:
            try:
                wait_until(lambda: is_listening(port))
                cpu, began = cpu_seconds([server.pid]), time.perf_counter()
                urls = [f"http://127.0.0.1:{port}"] * arrivals
                with ThreadPoolExecutor(AT_ONCE) as pool:
                    finished = sum(pool.map(_potato_session, urls, range(arrivals), texts))
                return finished, time.perf_counter() - began, cpu_seconds([server.pid]) - cpu
            finally:
                server.kill()


def scriptloom(arrivals: int, quota: int) -> Result:
    with new_project() as project:
        server, link = start(project, SCENARIOS, quota)
        cpu, began = cpu_seconds(web_pids(server)), time.perf_counter()
        finished = send_crowd(link, answers(arrivals), AT_ONCE).count(STORED)
        return finished, time.perf_counter() - began, cpu_seconds(web_pids(server)) - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("potato", type=Path)
    parser.add_argument("--arrivals", type=int, default=1_200)
    options = parser.parse_args()
    load = options.arrivals, options.arrivals * 5 // 6 // SCENARIOS
    results = {"Potato": potato(options.potato.absolute(), *load), "Scriptloom": scriptloom(*load)}
    rows = [
        [name, finished, f"{finished / seconds:.1f}", f"{cpu / finished:.4f}"]
        for name, (finished, seconds, cpu) in results.items()
    ]
    method = f"{load[0]:,} arrivals, {AT_ONCE} at a time, at {SCENARIOS} scenarios of {load[1]}."
    print(
        section("Beside Potato", method, ["Server", "Finished", "Sessions/s", "CPU s each"], rows)
    )


if __name__ == "__main__":
    main()
