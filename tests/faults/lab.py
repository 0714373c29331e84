"""A served project with contributors and a reviewer at work, who note what was acknowledged."""

import json
import os
import signal
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from http.client import HTTPException
from itertools import count
from urllib.parse import urlsplit

from benchmarks.campaign_crowd import Robot
from tests.support.data import SAMPLE
from tests.support.project import wait_until
from tests.support.servers import free_port, is_listening

STEPS = ["fill the kettle", "boil the water", "get a mug", "add a tea bag", "pour the water"]
MAX_REQUESTS = 2_000
TOKEN = (
    "from scriptloom.services.access import issue_token; "
    "print(issue_token(User.objects.create_superuser('owner'), 'faults'))"
)


class Lab:
    def __init__(self, project):
        self.project, self.port = project, free_port()
        self.answers, self.decisions, self.failures = [], [], 0
        self._numbers, self._stopping = count(1), threading.Event()
        project.run("import", SAMPLE, SAMPLE.with_name("stories.jsonl"), "--scenario", "making tea")
        project.run("align")
        campaign = ("--scenario", "making tea", "--quota", MAX_REQUESTS, "--open")
        self._link = project.run("campaign", "create", "faults", *campaign).splitlines()[-1]
        self._token = project.run("shell", "-v0", "-c", TOKEN).strip()
        self.start_web()
        self.api("/scenarios/1/approve", {})  # So that edits leave the mapped version alone.
        project.run("map-stories")
        self.worker = project.start("worker")

    def start_web(self):
        self.web = self.project.start("serve", "--no-worker", "--port", self.port)
        wait_until(lambda: is_listening(self.port))

    def api(self, path, body):
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        url = f"http://127.0.0.1:{self.port}/api{path}"
        request = urllib.request.Request(url, json.dumps(body).encode(), headers)
        with urllib.request.urlopen(request, timeout=90) as response:
            return json.load(response)

    @contextmanager
    def people_at_work(self):
        threads = [
            threading.Thread(target=self._repeat, args=[x]) for x in (self._answer, self._edit)
        ]
        for thread in threads:
            thread.start()
        try:
            self.see_work_go_on()
            yield
        finally:
            self._stopping.set()
            for thread in threads:
                thread.join()

    def see_work_go_on(self):
        answers, decisions = len(self.answers), len(self.decisions)
        wait_until(lambda: len(self.answers) > answers + 1 and len(self.decisions) > decisions + 1)

    def request(self, kind):
        if kind == "align":
            self.api("/scenarios/1/align", {})
        elif kind == "map-stories":
            self.api("/mappings", {"scenario_id": 1})
        elif kind == "release":
            self.api("/releases", {"version": str(next(self._numbers))})
        self.hurry(f"state = 'queued' AND kind = '{kind}'")

    def hurry(self, condition):
        """Spare the test a delay or the rest of a lease."""
        self.project.query(f"UPDATE loomcore_job SET due_at = created_at WHERE {condition}")

    @contextmanager
    def job_in_hand(self, kind):
        """Holds the worker still in the middle of a job of this kind, and yields the job's id."""
        running = f"SELECT id FROM loomcore_job WHERE state = 'running' AND kind = '{kind}'"
        worker = self.worker

        def caught():
            self.request(kind)
            for _ in range(400):
                if self.project.query(running):
                    os.kill(worker.pid, signal.SIGSTOP)
                    if rows := self.project.query(running):
                        return rows[0][0]
                    os.kill(worker.pid, signal.SIGCONT)
                time.sleep(0.005)
            return None

        job_id = wait_until(caught, 120)
        try:
            yield job_id
        finally:
            with suppress(ProcessLookupError):
                os.kill(worker.pid, signal.SIGCONT)

    def ending(self, job_id):
        ended = f"SELECT state FROM loomcore_job WHERE id = {job_id} AND finished_at IS NOT NULL"
        return wait_until(lambda: self.project.query(ended), 120)[0][0]

    def _repeat(self, act):
        for _ in range(MAX_REQUESTS):
            if self._stopping.wait(0.4):
                return
            try:
                act()
            except (OSError, HTTPException):
                self.failures += 1

    def _answer(self):
        robot, person = Robot(self.port), f"p{next(self._numbers)}"
        try:
            robot.take_part(
                urlsplit(self._link).path, person, [*STEPS, f"drink as {person}"], False
            )
        finally:
            if robot.acknowledged:
                self.answers.append(f"drink as {person}")

    def _edit(self):
        label = f"label {next(self._numbers)}"
        edit = {"kind": "move", "steps": [["1", 1]], "label": label}
        self.api("/scenarios/1/decisions", {"edit": edit})
        self.decisions.append(label)
