"""How long a reviewer waits: pages and edits in Chromium, against `scriptloom serve`.

    python -m benchmarks.workbench [--sequences 100 1000] [--edits 60]

The sequences are DeScript's "baking a cake". Beyond those that it has, they are copies with a
numbered word added to every third step. An edit is timed from the key press to the next frame
that shows its result.
"""

import argparse
import random
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from acquisition.corpus.records import SequenceRecord, StepRecord
from acquisition.formats.reading import read_corpus
from benchmarks.corpora import corpora_folder, write_input
from tests.support.project import Project

VIEWS = ("graph", "events", "table")
OPENINGS = 7
CHROMIUM_OPTIONS = ["--disable-background-networking", "--disable-gpu"]

NEXT_FRAME = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
TIME_OPENING = f"""
addEventListener("DOMContentLoaded", async () => {{
  while (!document.querySelector("#view > *")?.offsetHeight) {{ {NEXT_FRAME} }}
  {NEXT_FRAME}
  window.opened = performance.now();
}});
addEventListener("keydown", (press) => (window.pressed = press.timeStamp), true);
addEventListener("DOMContentLoaded", () => new MutationObserver(async () => {{
  {NEXT_FRAME}
  window.waited = performance.now() - window.pressed;
}}).observe(document.getElementById("toolbar") ?? document.head, {{ childList: true }}));
"""


def copies(count: int) -> Iterator[SequenceRecord]:
    originals = read_corpus([corpora_folder() / "bench/cake/steps.csv"]).sequences
    for number, one in enumerate(islice(cycle(originals), count)):
        copy = number // len(originals)
        steps = (
            StepRecord(at, step.text + (f" v{copy}" if copy and (at + copy) % 3 == 0 else ""))
            for at, step in enumerate(one.steps, 1)
        )
        yield SequenceRecord(one.scenario, str(number), tuple(steps))


def time_openings(page: Page, url: str) -> Iterator[float]:
    for _ in range(OPENINGS):
        page.goto(url)
        yield page.wait_for_function("window.opened").json_value()


def time_edits(page: Page, count: int, chance: random.Random) -> Iterator[float]:
    """Time moves, exclusions, confirmations, renames, merges and undos, each at a random event."""
    kinds = [["j", "m", "Enter"], ["j", "x"], ["j", "m", "Enter"], ["c"], ["r", "q", "Enter"]]
    kinds += [["m", "Enter"], ["z"]]
    for *leading, last in islice(cycle(kinds), count):
        for key in ["Escape", *"l" * chance.randint(1, 12), *leading]:
            page.keyboard.press(key)
        page.evaluate(f"async () => {{ {NEXT_FRAME} {NEXT_FRAME} window.waited = 0; }}")
        if last == "Enter" and "r" in leading:
            page.keyboard.type(str(chance.random()))
        with page.expect_response(lambda response: response.request.method == "POST") as answer:
            page.keyboard.press(last)
        assert answer.value.ok, answer.value.text()
        yield page.wait_for_function("window.waited").json_value()


def measure(page: Page, folder: Path, sequences: int, edits: int) -> Iterator[str]:
    project = Project(folder)
    try:
        project.run("import", write_input(folder / "steps.csv", copies(sequences)))
        project.run("align")
        server = project.serve()
        page.goto(f"{server.url}/admin/")
        page.fill("[name=username]", "admin")
        page.fill("[name=password]", server.password)
        page.keyboard.press("Enter")
        page.wait_for_url(f"{server.url}/admin/")
        for view in VIEWS:
            opening = statistics.median(
                time_openings(page, f"{server.url}/admin/scripts/1/?view={view}")
            )
            waits = statistics.quantiles(
                time_edits(page, edits, random.Random(view)), n=20, method="inclusive"
            )
            yield f"| {sequences:,} | {view} | {opening:.0f} | {waits[9]:.0f} | {waits[18]:.0f} |"
    finally:
        project.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sequences", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--edits", type=int, default=60, help="in each view")
    options = parser.parse_args()
    print("| Sequences | View | Opening, median ms | Edit, median ms | Edit, 95% ms |")
    print("|---|---|---|---|---|")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_OPTIONS
        )
        for sequences in options.sequences:
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.add_init_script(TIME_OPENING)
            with tempfile.TemporaryDirectory() as folder:
                for row in measure(page, Path(folder), sequences, options.edits):
                    print(row, flush=True)
            page.close()


if __name__ == "__main__":
    main()
