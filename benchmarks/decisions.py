"""How the cost of an edit, an undo and a page load grows with the number of decisions.

    python -m benchmarks.decisions [DECISIONS ...]

The script is that of DeScript's "baking a cake", and the edits are random. SCRIPTLOOM_CORPORA names
the folder that holds `bench/`.
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import scriptloom
from benchmarks.corpora import corpora_folder
from benchmarks.markdown import section

PAGE = "/admin/scripts/1/"
REPEATS = 50
"""As many as there are decisions between checkpoints, so that the mean includes storing one."""


class RandomReviewer:
    """Sends the workbench's requests in this process."""

    def __init__(self) -> None:
        from django.contrib.auth.models import User
        from django.test import Client

        self._client, self._chance = Client(SERVER_NAME="localhost"), random.Random(0)
        user, _ = User.objects.get_or_create(username="owner", is_staff=True, is_superuser=True)
        self._client.force_login(user)
        self._shown = self._client.get(f"{PAGE}state/?view=events").json()

    def edit(self) -> None:
        self._post("edit", self._any_edit())

    def undo(self) -> None:
        self._post("undo", {})

    def load_page(self) -> None:
        assert self._client.get(f"{PAGE}?view=events").status_code == 200

    def _post(self, action: str, body: dict[str, Any]) -> None:
        address = f"{PAGE}{action}/?view=events&seen={self._shown['state']}"
        response = self._client.post(address, body, "application/json")
        assert response.status_code == 200, response.content
        self._shown = response.json()

    def _any_edit(self) -> dict[str, Any]:
        step = self._chance.choice(self._shown["steps"])[:2]
        one, other = (event["id"] for event in self._chance.sample(self._shown["events"], 2))
        edits: list[dict[str, Any]] = [
            {"kind": "move", "steps": [step], "event": one},
            {"kind": "confirm", "steps": [step]},
            {"kind": "leave_out", "steps": [step]},
            {"kind": "rename", "event": one, "label": f"label {self._chance.randrange(999)}"},
            {"kind": "order", "first": one, "second": other},
        ]
        return self._chance.choices(edits, weights=[5, 2, 1, 1, 1])[0]


def mean_milliseconds(request: Callable[[], None]) -> int:
    start = time.process_time()
    for _ in range(REPEATS):
        request()
    return round(1000 * (time.process_time() - start) / REPEATS)


def main(counts: list[int]) -> None:
    with tempfile.TemporaryDirectory() as home:
        project = scriptloom.Project(home)
        project.import_files(corpora_folder() / "bench/cake/steps.csv")
        project.align("baking a cake")
        reviewer, made, rows = RandomReviewer(), 0, []
        for count in sorted(counts):
            for _ in range(count - made):
                reviewer.edit()
            made, requests = count, (reviewer.load_page, reviewer.edit, reviewer.undo)
            rows.append([count, *map(mean_milliseconds, requests)])
    method = f"Mean CPU time of {REPEATS} requests in ms, with no realignment between the edits."
    print(section("Decisions", method, ["Decisions", "Page", "Edit", "Undo"], rows))


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [200, 2000])
