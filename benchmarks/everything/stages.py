"""Building a project and timing it. Django must be set up, on the project's home."""

from collections.abc import Iterator
from pathlib import Path

from acquisition.models import Scenario
from benchmarks.everything import study
from benchmarks.everything.api import api_requests
from benchmarks.everything.calls import NEURAL, calls, require_every_name, time_call
from benchmarks.everything.commands import Command, commands, require_every_command
from benchmarks.everything.inputs import FOCUS, Inputs, Size
from benchmarks.everything.landmarks import Landmarks
from benchmarks.everything.pages import page_requests
from benchmarks.everything.requests import Request, Visitor
from benchmarks.everything.timings import Timing, announce, attempt, is_wanted
from benchmarks.everything.tiny_model import fine_tune_project, tiny_model
from prediction.forecasting.choosing import SCHEMA_MODEL


def build(inputs: Inputs, size: Size) -> Iterator[Timing]:
    # The default model takes minutes on everything, so the pages get one from fewer stories.
    yield Command("import", [inputs.stories("test")], "into a new project").time()
    yield Command("train", note="on those stories").time()
    yield Command("import", [inputs.everything]).time()
    focus, scenarios = Scenario.objects.get(name=FOCUS), list(Scenario.objects.order_by("id"))
    announce("People write")
    study.collect_writing(focus, [focus, *scenarios[: len(scenarios) // 4 + 2]], size.crowd)
    yield Command("align").time()
    announce("People review the script")
    study.review_script(focus, size.crowd)
    yield Command("map-stories").time()
    announce("People review the stories")
    study.review_stories(focus, scenarios, size.crowd)
    study.add_draft(focus)
    study.settle()
    yield Command("release build", ["1.0"]).time()
    yield Command(f"train --model {SCHEMA_MODEL} --source mapped").time()


def visit_plan(focus: Scenario, steps_to_upload: bytes) -> tuple[Visitor, list[Request]]:
    """Refuses if an address has no request."""
    marks, upload = Landmarks(focus), ("steps.csv", steps_to_upload)
    requests = [*page_requests(marks, upload), *api_requests(marks, upload)]
    visitor = Visitor(marks.ids)
    visitor.require_every_address(requests)
    return visitor, requests


def time_requests(inputs: Inputs, size: Size, out: Path, only: str) -> Iterator[Timing]:
    import scriptloom.wsgi  # noqa: F401 (it tunes the process as the server does)

    upload = inputs.steps.read_bytes().replace(f"{FOCUS},".encode(), b"uploaded,")
    visitor, requests = visit_plan(Scenario.objects.get(name=FOCUS), upload)
    wanted = [one for one in requests if is_wanted(one.name, only, neural=one.neural)]
    if any(one.neural for one in wanted):
        fine_tune_project(inputs)
    return (attempt(visitor.time, one) for one in wanted)


def time_calls(inputs: Inputs, size: Size, out: Path, only: str) -> Iterator[Timing]:
    require_every_name(cases := calls(inputs, out))
    wanted = (x for x in cases if is_wanted(f"scriptloom.{x}", only, neural=x in NEURAL))
    return (attempt(time_call, name, cases[name]) for name in wanted)


def time_commands(inputs: Inputs, size: Size, out: Path, only: str) -> Iterator[Timing]:
    require_every_command(cases := commands(inputs, out, size))
    wanted = [case for case in cases if is_wanted(case.title, only, neural=case.neural)]
    if any(case.neural for case in wanted):
        tiny_model(inputs)
    return (attempt(case.time) for case in wanted)
