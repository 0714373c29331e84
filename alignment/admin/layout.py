"""The frame around every page of a scenario's workbench: its tabs, state and buttons."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from acquisition.models import Scenario, SequenceOrigin
from alignment.induction.methods import METHODS, MIN_SEQUENCES
from alignment.models import Branch, ScriptVersion
from alignment.services.overview import scenarios_with_state, with_languages
from alignment.services.passes import visible_passes
from alignment.services.reviews import Review, load_review
from alignment.services.versions import approval_of
from loomcore.admin.pages import (
    View,
    admin_page,
    go_back,
    refusals_as_messages,
    render_page,
    user_of,
)
from loomcore.language.languages import ENGLISH, base_of, language_name
from loomcore.models import Job

VIEWS = ("Graph", "Events", "Table", "Participants", "Tracks", "Scenes")
DOWNLOADS = {
    "json": ("Script as JSON", "application/json"),
    "graphml": ("Script as GraphML", "application/graphml+xml"),
    "xes": ("Sequences as XES", "application/xml"),
    "svg": ("Graph as SVG", "image/svg+xml"),
    "png": ("Graph as PNG", "image/png"),
    "pdf": ("Graph as PDF", "application/pdf"),
    "mmd": ("Graph as Mermaid", "text/vnd.mermaid; charset=utf-8"),
    "tex": ("Graph as TikZ", "application/x-tex; charset=utf-8"),
}


class Tab(NamedTuple):
    name: str
    title: str
    url: str


def render_tab(
    request: HttpRequest, scenario: Scenario, tab: str, template: str, /, **context: Any
) -> HttpResponse:
    """Render a template that extends `alignment/workbench.html` and fills its `tab` block.

    If the context has a `branch` or a `version`, the tabs and downloads stay within it.
    """
    (state,) = with_languages([scenarios_with_state().get(pk=scenario.pk)])
    settings = scenario.versions.values_list("provenance", flat=True).first() or {}
    scope, titles = _scope(context.get("branch"), context.get("version"))
    tabs = [_tab(scenario, title, scope) for title in titles]
    open_passes = scenario.branches.filter(reviewer=user_of(request), finished_at=None)
    by_model = scenario.sequences.filter(origin=SequenceOrigin.MODEL, included=True)
    frame = {
        "scenario": state,
        "tab": tab,
        "scope": urlencode(scope),
        "downloads": [(format, title) for format, (title, _) in DOWNLOADS.items()],
        "open_pass": open_passes.first(),
        "tabs": tabs if state.event_count is not None else [],
        "job": Job.objects.filter(pk=state.job_id).first(),
        "settings": settings,
        "aligned_as": _other_language(settings, state.language.tag),
        "methods": list(METHODS),
        "minimum": MIN_SEQUENCES,
        "approval": approval_of(scenario),
        "model_written": by_model.count(),
    }
    return render_page(request, template, scenario.name, **frame | context)


def scenario_page(permission: str) -> Callable[[View], View]:
    """Require the permission, and give the view the scenario in place of its id."""

    def protect(view: View) -> View:
        @admin_page(permission)
        @wraps(view)
        def with_scenario(request: HttpRequest, scenario_id: int, **more: Any) -> HttpResponseBase:
            return view(request, get_object_or_404(Scenario, pk=scenario_id), **more)

        return with_scenario

    return protect


def scenario_action(permission: str) -> Callable[[Callable[..., str | None]], View]:
    """Wrap a form's target, which may return where to go. A refusal shows on the form's page."""

    def protect(action: Callable[..., str | None]) -> View:
        @scenario_page(permission)
        @require_POST
        @wraps(action)
        def act(request: HttpRequest, scenario: Scenario, **more: Any) -> HttpResponseBase:
            with refusals_as_messages(request):
                if url := action(request, scenario, **more):
                    return redirect(url)
            return go_back(request, script_url(scenario, {}))

        return act

    return protect


def chosen_pass(request: HttpRequest, scenario: Scenario) -> Branch | None:
    if not (wanted := request.GET.get("pass")):
        return None
    for branch in visible_passes(scenario, user_of(request)):
        if str(branch.pk) == wanted:
            return branch
    raise Http404


def chosen_version(request: HttpRequest, scenario: Scenario) -> ScriptVersion | None:
    if not (wanted := request.GET.get("version")):
        return None
    if not re.fullmatch("[0-9]{1,9}", wanted) or request.GET.get("pass"):
        raise Http404
    return get_object_or_404(scenario.versions.defer("body"), number=wanted)


def chosen_review(request: HttpRequest, scenario: Scenario) -> Review | None:
    """Load the stored version or the pass that the address names, or else the shared review."""
    if version := chosen_version(request, scenario):
        return load_review(scenario, until=version.decision_number)
    return load_review(scenario, chosen_pass(request, scenario))


def script_url(scenario: Scenario, query: dict[str, str]) -> str:
    return reverse("script", args=[scenario.pk], query=query)


def _other_language(provenance: dict[str, Any], language: str) -> str:
    """The name of the language that the script was aligned as, if the scenario has another now."""
    aligned_as = provenance.get("language", ENGLISH)
    is_other = "encoder" in provenance and base_of(aligned_as) != base_of(language)
    return language_name(aligned_as) if is_other else ""


def _scope(
    branch: Branch | None, version: ScriptVersion | None
) -> tuple[dict[str, str], tuple[str, ...]]:
    """Return the query that keeps a link within a pass or a version, and the tabs that it has."""
    if branch:
        return {"pass": str(branch.pk)}, (*VIEWS, "Questions", "Reviewers")
    if version:
        return {"version": str(version.number)}, VIEWS
    return {}, (
        *VIEWS,
        "Revision",
        "Questions",
        "Coverage",
        "Norms",
        "Scores",
        "Reviewers",
        "History",
    )


def _tab(scenario: Scenario, title: str, scope: dict[str, str]) -> Tab:
    name = title.lower()
    if title in VIEWS:
        return Tab(name, title, script_url(scenario, scope | {"view": name}))
    return Tab(name, title, reverse(name, args=[scenario.pk], query=scope))
