"""The frame around every page of a scenario's workbench: its tabs, state and buttons."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from acquisition.models import Scenario, SequenceOrigin
from alignment.induction.methods import METHODS, MIN_SEQUENCES
from alignment.models import Branch
from alignment.services.overview import scenarios_with_state
from alignment.services.passes import visible_passes
from alignment.services.versions import approval_of
from loomcore.admin.pages import (
    View,
    admin_page,
    go_back,
    refusals_as_messages,
    render_page,
    user_of,
)
from loomcore.models import Job

VIEWS = ("Graph", "Events", "Table", "Participants")
PAGES = ("Questions", "Coverage", "Reviewers", "History")
"""Each is at the URL that has its name in lower case."""
PAGES_OF_A_PASS = ("Questions", "Reviewers")


class Tab(NamedTuple):
    name: str
    title: str
    url: str


def render_tab(
    request: HttpRequest, scenario: Scenario, tab: str, template: str, /, **context: Any
) -> HttpResponse:
    """Render a template that extends `alignment/workbench.html` and fills its `tab` block."""
    state = scenarios_with_state().get(pk=scenario.pk)
    branch: Branch | None = context.get("branch")
    by_model = scenario.sequences.filter(origin=SequenceOrigin.MODEL, included=True)
    frame = {
        "scenario": state,
        "tab": tab,
        "tabs": _tabs(scenario, branch) if state.event_count is not None else [],
        "job": Job.objects.filter(pk=state.job_id).first(),
        "settings": scenario.versions.values_list("provenance", flat=True).first() or {},
        "methods": list(METHODS),
        "minimum": MIN_SEQUENCES,
        "approval": approval_of(scenario),
        "model_written": by_model.count(),
    }
    return render_page(request, template, scenario.name, **frame | context)


def scenario_page(permission: str) -> Callable[[View], View]:
    """For a view that takes the request and the scenario."""

    def protect(view: View) -> View:
        @admin_page(permission)
        @wraps(view)
        def with_scenario(request: HttpRequest, scenario_id: int, **more: Any) -> HttpResponseBase:
            return view(request, get_object_or_404(Scenario, pk=scenario_id), **more)

        return with_scenario

    return protect


def scenario_action(permission: str) -> Callable[[Callable[..., str | None]], View]:
    """For a form's target, which returns where to go next. A refusal shows on the form's page."""

    def protect(action: Callable[..., str | None]) -> View:
        @scenario_page(permission)
        @require_POST
        @wraps(action)
        def act(request: HttpRequest, scenario: Scenario, **more: Any) -> HttpResponseBase:
            with refusals_as_messages(request):
                if url := action(request, scenario, **more):
                    return redirect(url)
            return go_back(request, reverse("script", args=[scenario.pk]))

        return act

    return protect


def chosen_pass(request: HttpRequest, scenario: Scenario) -> Branch | None:
    if not (wanted := request.GET.get("pass")):
        return None
    for branch in visible_passes(scenario, user_of(request)):
        if str(branch.pk) == wanted:
            return branch
    raise Http404


def _tabs(scenario: Scenario, branch: Branch | None) -> list[Tab]:
    def tab(title: str) -> Tab:
        name, query = title.lower(), {"pass": str(branch.pk)} if branch else {}
        if title in VIEWS:
            return Tab(
                name, title, reverse("script", args=[scenario.pk], query=query | {"view": name})
            )
        return Tab(name, title, reverse(name, args=[scenario.pk], query=query))

    return list(map(tab, VIEWS + (PAGES_OF_A_PASS if branch else PAGES)))
