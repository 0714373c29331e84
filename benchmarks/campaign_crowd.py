"""A crowd of robots that follow the plain HTML forms of a server on this computer."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from html import unescape
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlencode, urlsplit

from benchmarks.campaign_planting import Steps

STORED, FULL, FAILED = "stored", "full", "failed"
HIDDEN_FIELD = re.compile(r'<input type="hidden" name="(\w+)" value="([^"]*)"')
ASSETS = ("crowd/crowd.css", "crowd/task.js", "crowd/drafts.js", "crowd/steps.js")
TIMEOUT_SECONDS = 60


class Robot:
    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_SECONDS)
        self._path = self._page = ""
        self.acknowledged = False

    def take_part(self, path: str, person: str, steps: Steps, assets: bool) -> str:
        with closing(self._connection):
            self._open(f"{path}?PROLIFIC_PID={person}&STUDY_ID=study&SESSION_ID=s{person}")
            if 'id="consent"' in self._page:
                self._send([])
            if 'id="full"' in self._page:
                return FULL
            for asset in ASSETS if assets else ():
                self._connection.request("GET", f"/static/{asset}")
                self._connection.getresponse().read()
            self._send([("step", step) for step in steps])
            return STORED if 'id="completion-code"' in self._page else FAILED

    def _send(self, fields: list[tuple[str, str]]) -> None:
        hidden = [(name, unescape(value)) for name, value in HIDDEN_FIELD.findall(self._page)]
        self._open(self._path, urlencode(hidden + fields))

    def _open(self, path: str, body: str | None = None) -> None:
        form = {"Content-Type": "application/x-www-form-urlencoded"} if body else {}
        self._connection.request("POST" if body else "GET", path, body, form)
        response = self._connection.getresponse()
        self._path, self._page = path, response.read().decode()
        if response.status == 302:
            onward = response.headers["Location"]
            self.acknowledged |= "step=" in (body or "") and not onward.startswith(path)
            self._open(onward)
        elif response.status != 200:
            raise HTTPException(response.status)


def send_crowd(
    link: str,
    answers: list[Steps],
    at_once: int,
    *,
    assets: bool = False,
    on_acknowledged: Callable[[str], None] = lambda person: None,
) -> list[str]:
    """Send one robot for each answer, named p0, p1 and so on. Return how each one ended."""
    address = urlsplit(link)

    def arrive(number: int) -> str:
        robot = Robot(address.port or 80)
        try:
            return robot.take_part(address.path, f"p{number}", answers[number], assets)
        except (OSError, HTTPException):
            return FAILED
        finally:
            if robot.acknowledged:
                on_acknowledged(f"p{number}")

    with ThreadPoolExecutor(at_once) as pool:
        return list(pool.map(arrive, range(len(answers))))
