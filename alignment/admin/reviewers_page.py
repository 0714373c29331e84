"""The Reviewers tab: independent passes, their agreement, and settling their differences."""

from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from acquisition.models import Scenario
from alignment.admin.layout import (
    chosen_pass,
    render_tab,
    scenario_action,
    scenario_page,
    script_url,
)
from alignment.decisions.agreement import Agreement
from alignment.decisions.decision import longest_batch
from alignment.decisions.edits import Batch
from alignment.models import Branch, Decision
from alignment.services import passes
from alignment.services.decisions import apply_edit
from alignment.services.permissions import MAY_EDIT, MAY_VIEW
from alignment.services.reviews import require_review
from loomcore.admin.pages import user_of, whole_number
from loomcore.admin.queue import read_edit


@scenario_page(MAY_VIEW)
def reviewers(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    if not scenario.versions.exists():
        return redirect("script", scenario.pk)
    visible = passes.visible_passes(scenario, user_of(request))
    own_open = next((branch for branch in visible if not branch.finished_at), None)
    finished = [] if own_open else visible
    chosen = [branch for branch in finished if str(branch.pk) in request.GET.getlist("compare")]
    pair = chosen if len(chosen) == 2 else finished[-2:]
    edit_count = Count("decisions", filter=Q(decisions__kind=Decision.Kind.EDIT))
    return render_tab(
        request,
        scenario,
        "reviewers",
        "alignment/workbench/reviewers.html",
        passes=scenario.branches.select_related("base")
        .annotate(edit_count=edit_count)
        .order_by("id"),
        branch=chosen_pass(request, scenario),
        visible=visible,
        finished=finished,
        own_open=own_open,
        **_agreement(scenario, *pair) if len(pair) == 2 else {},
    )


@scenario_action(MAY_EDIT)
def start(request: HttpRequest, scenario: Scenario) -> str:
    branch = passes.start_pass(scenario, user_of(request))
    return script_url(scenario, {"pass": str(branch.pk), "view": "events"})


@scenario_action(MAY_EDIT)
def finish(request: HttpRequest, scenario: Scenario) -> str:
    passes.finish_pass(scenario, user_of(request))
    return reverse("reviewers", args=[scenario.pk])


@scenario_action(MAY_EDIT)
def settle(request: HttpRequest, scenario: Scenario) -> None:
    edit = read_edit(request.POST.get("edit", ""))
    apply_edit(
        scenario, user_of(request), edit, seen=whole_number(request.POST.get("seen"), "seen")
    )


def _agreement(scenario: Scenario, one: Branch, other: Branch) -> dict[str, Any]:
    shared = require_review(scenario)
    first, second = (require_review(scenario, branch).working for branch in (one, other))
    agreement = Agreement(first, second, shared.working)
    common = longest_batch(agreement.common_edits, shared.working)
    return {
        "pair": [one, other],
        "seen": shared.state,
        "agreement": agreement,
        "percent_alike": 100 * agreement.share_alike,
        "common": Batch(edits=common) if common else None,
    }
