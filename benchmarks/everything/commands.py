"""A case for each command, which is timed as a whole process."""

import os
import socket
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch
from urllib.request import ProxyHandler, build_opener

import typer

from acquisition.models import Scenario
from alignment.induction.methods import METHODS
from benchmarks.everything.inputs import FOCUS, STORY_WITH_A_GAP, Inputs, Size
from benchmarks.everything.pages import prolific_export
from benchmarks.everything.study import campaign_name, groups_of
from benchmarks.everything.timings import COMMAND, Timing, announce, require_cases
from benchmarks.everything.tiny_model import BRIEFLY, KNOWN, write_fold
from benchmarks.processes import run_measured
from loomcore.jobs.workers import any_worker_alive
from prediction.predictors.registry import PREDICTORS
from scriptloom.cli import app
from scriptloom.exports import EXPORTS
from scriptloom.operations.server import Workers
from tests.support.project import wait_until

BUILDING = ("import", "align", "map-stories", "release build")
"""These are timed as they build the project."""


class Command(NamedTuple):
    name: str
    """The command's first words."""
    arguments: Sequence[object] = ()
    note: str = ""
    neural: bool = False
    home: Path | None = None
    until: Callable[[], bool] | None = None
    beside: Callable[[], AbstractContextManager[object]] = nullcontext

    @property
    def title(self) -> str:
        return f"scriptloom {self.name} {self.note}".strip()

    def time(self) -> Timing:
        announce(self.title)
        words = [sys.executable, "-m", "scriptloom", *self.name.split(), *map(str, self.arguments)]
        home = {"SCRIPTLOOM_HOME": str(self.home)} if self.home else {}
        with patch.dict(os.environ, home), self.beside():
            cost = run_measured(words, self.until)
        return Timing(
            COMMAND, self.title, cost.seconds, cost.processor_seconds, megabytes=cost.megabytes
        )


def commands(inputs: Inputs, out: Path, size: Size) -> list[Command]:
    """List the commands. Those that change the project come last."""
    return [
        Command("--help"),
        *_file_to_file(inputs, out, size),
        *_prediction(inputs, out),
        *_generation(inputs, out),
        *_reading(out),
        *_serving(out),
        *_variables(out),
        *_campaigns(out, size.crowd),
    ]


def require_every_command(timed: Sequence[str]) -> None:
    found = list(_names(typer.main.get_group(app)))
    names = [*BUILDING, *timed]
    covered = [x for x in found if any(f"{name} ".startswith(f"{x} ") for name in names)]
    require_cases(found, covered, "commands.py")


def _names(group: Any) -> Iterator[str]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from (f"{name} {inner}" for inner in _names(command))
        else:
            yield name


def _file_to_file(inputs: Inputs, out: Path, size: Size) -> Iterator[Command]:
    stories, script = inputs.stories("test"), ["--script", inputs.script]
    induce = [inputs.steps, "--out", out / "induced"]
    yield Command("induce", [*induce, "--links", inputs.links], "with links")
    # The methods that compare every pair of steps refuse ten times as many.
    for method in METHODS if size.copies == 1 else ["default"]:
        yield Command(f"induce --method {method}", induce)
    yield Command("revise", [inputs.script, "--out", out / "revised"])
    yield Command("norms", norms := [inputs.script, "--out", out / "file-norms"])
    yield Command("norms --stability", norms)
    yield Command("score", [inputs.steps, *script, "--out", out / "scores.csv"])
    yield Command("generate --llm", [FOCUS, "--out", out / "drafted"])
    yield Command("evaluate script", [inputs.steps, inputs.script])
    yield Command("evaluate review", [inputs.steps, "--answers", 10, "--out", out / "reviewed"])
    mapping = [stories, *script, "--out", out / "mentions.jsonl"]
    yield Command("map", mapping)
    yield Command("map", [*mapping, "--train", inputs.stories("train")], "with --train")
    yield Command("map --llm", mapping)
    yield Command("evaluate mapping", [stories, out / "mentions.jsonl"])
    yield Command("evaluate entailment", [stories, *script])


def _prediction(inputs: Inputs, out: Path) -> Iterator[Command]:
    for model, entry in PREDICTORS.items():
        training = [inputs.stories("test"), "--out", out / model]
        yield Command(f"train --model {model}", training, neural=entry.neural)
        asking = [STORY_WITH_A_GAP, "--model", out / model]
        yield Command("predict", asking, f"with {model}", neural=entry.neural)
    yield Command("predict", [STORY_WITH_A_GAP], "on the project")
    yield Command("story-events", [inputs.stories("test"), "--out", out / "events.jsonl"])
    yield Command("schemas", [inputs.stories("test"), inputs.steps, "--out", out / "schemas"])
    yield Command(
        "evaluate cloze --model bigram",
        ["--train", inputs.stories("train"), "--test", inputs.stories("test")],
    )


def _generation(inputs: Inputs, out: Path) -> Iterator[Command]:
    """List the commands that need a language model, with a tiny one."""
    model = ["--model", inputs.tiny_model]
    training = ["--base", inputs.blank_model, "--epochs", BRIEFLY]
    yield Command("clean", [inputs.steps, "--out", out / "cleaned"])
    yield Command("evaluate cleanup", write_fold(out))
    yield Command("fine-tune", [inputs.steps, *training, "--out", out / "tuned"], neural=True)
    yield from (Command(name, [KNOWN, *model], neural=True) for name in ("generate", "probe"))
    yield Command("evaluate generation", [*write_fold(out), *training], neural=True)


def _reading(out: Path) -> Iterator[Command]:
    yield from (Command(f"export {name}", ["--out", out / name]) for name in EXPORTS)
    yield from map(Command, ["release list", "release held"])
    yield Command("release fetch", ["1.0", "--out", out / "release"])
    yield Command("backup", [out / "backup.zip"])
    yield Command("restore", [out / "backup.zip"], home=out / "restored")
    yield Command("doctor", beside=_a_worker)


@contextmanager
def _a_worker() -> Iterator[None]:
    with Workers() as workers:
        workers.start(long=False)
        wait_until(any_worker_alive)
        yield


def _serving(out: Path) -> Iterator[Command]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]

    def is_serving() -> bool:
        with suppress(OSError):
            health = build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health").read()
            return b"false" not in health
        return False

    yield Command("serve", ["--port", port], "until ready", until=is_serving)
    yield Command("worker", note="until ready", until=any_worker_alive)
    yield Command("demo --no-serve", home=out / "demo")


def _variables(out: Path) -> Iterator[Command]:
    (groups := out / "groups.csv").write_bytes(groups_of(Scenario.objects.get(name=FOCUS)))
    yield Command("variables add", [groups, "--variable", "spare", "--shown-ids"])
    yield Command("variables list")
    yield Command("variables delete", ["spare"])


def _campaigns(out: Path, crowd: int) -> Iterator[Command]:
    name = campaign_name(focus := Scenario.objects.get(name=FOCUS), "steps")
    (export := out / "prolific.csv").write_bytes(prolific_export(crowd))
    yield Command("campaign create", ["new", "--scenario", FOCUS, "--task", "link", "--open"])
    yield Command("campaign status", note="of all")
    for action in ("status", "texts", "pause", "open", "close"):
        yield Command(f"campaign {action}", [name])
    yield Command("campaign pay", [name, "--out", out / "pay"])
    yield Command("campaign reconcile", [name, export])
    yield Command("campaign people", [name])
    yield Command("campaign bonus", [name, "thanks", "0.50"])
    yield Command("campaign top-up", [name])
    yield Command("campaign adjust", [name, "1.20"])
    yield Command("campaign withhold", [name, "steps2"])
    yield Command("campaign mark-test", [name, "steps1"])
    yield Command("campaign erase", ["steps0"])
    imported = ["--sequence", focus.sequences.earliest("id").key, "--scenario", FOCUS]
    yield Command("erase", [*imported, "--dry-run"], "with --dry-run")
    yield Command("erase", imported)
