"""The ways to make a script: by aligning, from a template or from gold sets."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from acquisition.models import Scenario
from alignment.admin.layout import render_tab, scenario_action, scenario_page, script_url
from alignment.services.alignments import request_alignment
from alignment.services.overview import scenarios_to_align
from alignment.services.permissions import MAY_ALIGN, MAY_EDIT
from alignment.services.starting_points import gold_steps, start_from_gold, start_from_template
from loomcore.admin.pages import admin_page, go_back, refusals_as_messages, user_of
from loomcore.messages.refusal import Refusal


def empty_page(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    """Render the page of a scenario that has no script yet."""
    labelled = gold_steps(scenario).count()
    return render_tab(request, scenario, "", "alignment/workbench/empty.html", gold_steps=labelled)


@scenario_page(MAY_EDIT)
def start(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    """Offer the starting points, and take a template. A refused one stays in its field."""
    labels = request.POST.get("labels", "")
    if request.method == "POST":
        with refusals_as_messages(request):
            start_from_template(scenario, user_of(request), labels)
            return redirect(script_url(scenario, {"view": "events"}))
    context = {"gold_steps": gold_steps(scenario).count(), "labels": labels}
    return render_tab(request, scenario, "", "alignment/workbench/start.html", **context)


@scenario_action(MAY_EDIT)
def from_gold(request: HttpRequest, scenario: Scenario) -> str:
    start_from_gold(scenario, user_of(request))
    return script_url(scenario, {"view": "events"})


@admin_page(MAY_ALIGN)
@require_POST
def align(request: HttpRequest, scenario_id: int | None = None) -> HttpResponse:
    """Align one scenario, or all that are out of date."""
    chosen = [get_object_or_404(Scenario, pk=scenario_id)] if scenario_id else scenarios_to_align()
    with refusals_as_messages(request):
        method, granularity = request.POST.get("method") or None, _granularity(request)
        for scenario in chosen:
            request_alignment(scenario, method=method, granularity=granularity)
    return go_back(request, reverse("admin:acquisition_scenario_changelist"))


def _granularity(request: HttpRequest) -> float | None:
    given = request.POST.get("granularity")
    try:
        return float(given) if given else None
    except ValueError as error:
        raise Refusal(f'The granularity is "{given}". Give a number, such as 1.5.') from error
