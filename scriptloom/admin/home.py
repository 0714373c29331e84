"""The admin's home page: the next useful steps, and the project in figures."""

from typing import Any

from django.http import HttpRequest

from alignment.services.overview import scenarios_with_state
from alignment.services.permissions import MAY_VIEW
from scriptloom.admin.next_steps import NextStep, next_steps
from textmapping.services.stories import included_stories

STEPS_SHOWN = 4


def add_overview(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    if not request.user.has_perm(MAY_VIEW):
        return context
    scenarios = list(scenarios_with_state())
    aligned = [scenario for scenario in scenarios if scenario.event_count is not None]
    figures = {
        "Scenarios": len(scenarios),
        "Sequences": sum(scenario.sequence_count for scenario in scenarios),
        "Scripts": len(aligned),
        "Stories": included_stories().count(),
    }
    # One matter can have a step for each role. The first that this person may take is theirs.
    steps: dict[str, NextStep] = {}
    for step in next_steps(aligned):
        if request.user.has_perm(step.permission):
            steps.setdefault(step.advice, step)
    shown = list(steps.values())[:STEPS_SHOWN]
    return context | {"figures": figures, "aligned": aligned, "next_steps": shown}
