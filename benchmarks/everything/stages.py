"""Building a project and timing it. Django must be set up, on the project's home."""

from collections.abc import Callable, Iterator
from pathlib import Path

from acquisition.models import Scenario
from benchmarks.everything import study
from benchmarks.everything.api import api_requests
from benchmarks.everything.calls import NEURAL, calls, require_every_name, time_call
from benchmarks.everything.commands import Command, commands, require_every_command
from benchmarks.everything.inputs import FOCUS, Inputs, Size
from benchmarks.everything.landmarks import Landmarks
from benchmarks.everything.pages import ERASURE, page_requests
from benchmarks.everything.prolific import (
    COMMAND_CASES,
    COMMAND_STEPS,
    PAGE_CASES,
    PAGE_STEPS,
    StudyCommand,
    paid_study,
)
from benchmarks.everything.requests import Request, TimedResponse, Visitor, require_every_address
from benchmarks.everything.timings import PAGE, Timing, announce, attempt, is_wanted
from benchmarks.everything.tiny_model import fine_tune_project, tiny_model
from prediction.predictors.registry import SCHEMA_MODEL


def build(inputs: Inputs, size: Size) -> Iterator[Timing]:
    # The default model takes minutes on everything, so the pages get one from fewer stories.
    yield Command("import", [inputs.stories("test")], "into a new project").time()
    yield Command("train", note="on those stories").time()
    yield Command("import", [inputs.everything]).time()
    focus, scenarios = _focus(), list(Scenario.objects.order_by("id"))
    announce("People write")
    study.collect_writing(focus, [focus, *scenarios[: len(scenarios) // 4 + 2]], size.crowd)
    yield Command("align").time()
    announce("People review the script")
    study.ask_a_model(focus)
    study.review_script(focus, size.crowd)
    yield Command("map-stories").time()
    announce("People review the stories")
    study.review_stories(focus, scenarios, size.crowd)
    study.add_draft(focus)
    study.settle()
    yield Command("release build", ["1.0"]).time()
    yield Command(f"train --model {SCHEMA_MODEL} --source mapped").time()


def visit_plan(focus: Scenario, steps_to_upload: bytes) -> tuple[Visitor, list[Request]]:
    """Return a visitor and all requests, and refuse if an address has none."""
    marks, upload = Landmarks(focus), ("steps.csv", steps_to_upload)
    requests = [*page_requests(marks, upload), *api_requests(marks, upload), ERASURE]
    require_every_address([*requests, *PAGE_CASES])
    return Visitor(marks.ids), requests


def visit_paid_study(focus: Scenario, crowd: int) -> Iterator[tuple[Request, TimedResponse]]:
    visitor = Visitor({})
    with paid_study(focus, f"{crowd} paid from the pages", crowd) as paid:
        for step in PAGE_STEPS:
            if isinstance(step, Request):
                announce(step.name)
                yield step, visitor.visit_for_good(step, paid.ids)
            else:
                step(paid)


def time_requests(inputs: Inputs, size: Size, out: Path, only: str) -> Iterator[Timing]:
    import scriptloom.wsgi  # noqa: F401 (it tunes the process as the server does)

    upload = inputs.steps.read_bytes().replace(f"{FOCUS},".encode(), b"uploaded,")
    visitor, requests = visit_plan(_focus(), upload)
    wanted = [one for one in requests if is_wanted(one.name, only, neural=one.neural)]
    if any(one.neural for one in wanted):
        fine_tune_project(inputs)
    return (attempt(visitor.time, one) for one in wanted)


def time_calls(inputs: Inputs, size: Size, out: Path, only: str) -> Iterator[Timing]:
    require_every_name(cases := calls(inputs, out))
    wanted = (x for x in cases if is_wanted(f"scriptloom.{x}", only, neural=x in NEURAL))
    return (attempt(time_call, name, cases[name]) for name in wanted)


def time_commands(inputs: Inputs, size: Size, out: Path, only: str) -> Iterator[Timing]:
    cases = commands(inputs, out, size)
    require_every_command([x.name for x in cases] + [x.name for x in COMMAND_CASES])
    wanted = [case for case in cases if is_wanted(case.title, only, neural=case.neural)]
    if any(case.neural for case in wanted):
        tiny_model(inputs)
    return (attempt(case.time) for case in wanted)


def time_study_pages(inputs: Inputs, size: Size, out: Path, only: str) -> Iterator[Timing]:
    import scriptloom.wsgi  # noqa: F401 (it tunes the process as the server does)

    if not any(is_wanted(case.name, only) for case in PAGE_CASES):
        return
    for request, (lap, queries, sent) in visit_paid_study(_focus(), size.crowd):
        if is_wanted(request.name, only):
            yield Timing(PAGE, request.name, *lap, queries=queries, kilobytes=sent / 1000)


def time_study_commands(inputs: Inputs, size: Size, out: Path, only: str) -> Iterator[Timing]:
    if not any(is_wanted(Command(case.name).title, only) for case in COMMAND_CASES):
        return
    with paid_study(_focus(), "paid by commands", size.crowd) as paid:
        for step in COMMAND_STEPS:
            if isinstance(step, StudyCommand):
                arguments = [one.format_map(paid.ids) for one in step.arguments]
                timing = Command(step.name, [paid.campaign.name, *arguments]).time()
                if is_wanted(timing.name, only):
                    yield timing
            else:
                step(paid)


def _focus() -> Scenario:
    return Scenario.objects.get(name=FOCUS)


STAGES: dict[str, Callable[..., Iterator[Timing]]] = {
    "build": build,
    "requests": time_requests,
    "calls": time_calls,
    "commands": time_commands,
    "study pages": time_study_pages,
    "study commands": time_study_commands,
}
