"""The History tab: a script's decisions and versions, with comparing, restoring and approving."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from acquisition.models import Scenario
from alignment.admin.layout import render_tab, scenario_action, scenario_page
from alignment.decisions.comparison import compare
from alignment.models import Decision, ScriptVersion
from alignment.script.structure import Script
from alignment.services import versions
from alignment.services.permissions import MAY_APPROVE, MAY_EDIT, MAY_VIEW
from alignment.services.reviews import load_review
from loomcore.admin.pages import user_of, whole_number
from loomcore.messages.wording import counted

LINES_A_PAGE = 50
VERSIONS_A_PAGE = 15


@scenario_page(MAY_VIEW)
def history(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    if not (review := load_review(scenario)):
        return redirect("script", scenario.pk)
    lines = Paginator(review.lines, LINES_A_PAGE).get_page(request.GET.get("page"))
    in_force = {line.number for line in review.history.in_force}
    labels = review.labels
    rows = [
        {
            "line": line,
            "labels": [labels[id] for id in line.ids if id in labels],
            "is_undone": line.kind == Decision.Kind.EDIT and line.number not in in_force,
        }
        for line in lines
    ]
    stored = scenario.versions.defer("body")
    page = Paginator(stored, VERSIONS_A_PAGE).get_page(request.GET.get("versions"))
    authors = review.lines.exclude(author=user_of(request)).values_list("number", "author_name")
    by_others = {number: name for number, name in authors if number in in_force}
    return render_tab(
        request,
        scenario,
        "history",
        "alignment/workbench/history.html",
        review=review,
        lines=lines,
        rows=rows,
        versions=page,
        version_rows=[(version, _question(version, by_others)) for version in page],
        moments=list(stored.values_list("number", "decision_number")),
    )


@scenario_page(MAY_VIEW)
def changes(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    """Compare the scripts after the decisions `from` and `to`. With no `to`, compare with now."""
    (old_name, old), (new_name, new) = (
        _moment(scenario, request.GET.get(end)) for end in ("from", "to")
    )
    context = {"changes": compare(old, new), "old": old_name, "new": new_name}
    return render_tab(request, scenario, "history", "alignment/workbench/changes.html", **context)


@scenario_action(MAY_EDIT)
def restore(request: HttpRequest, scenario: Scenario, number: int) -> None:
    version = get_object_or_404(scenario.versions, number=number)
    seen = whole_number(request.POST.get("seen"), "seen")
    copy = versions.restore_version(version, user_of(request), seen=seen)
    messages.success(
        request, f"Restored version {number}. The script before that is version {copy.number - 1}."
    )


@scenario_action(MAY_APPROVE)
def approve(request: HttpRequest, scenario: Scenario) -> None:
    seen = whole_number(request.POST.get("seen"), "seen")
    version = versions.approve(scenario, user_of(request), seen=seen)
    messages.success(request, f"Approved version {version.number}. Mapping and releases use it.")


@scenario_action(MAY_APPROVE)
def withdraw(request: HttpRequest, scenario: Scenario) -> None:
    versions.withdraw_approval(scenario, user_of(request))


def _question(version: ScriptVersion, by_others: dict[int, str]) -> str:
    """Word what to ask before restoring the version, if that sets colleagues' edits aside."""
    later = [name for number, name in by_others.items() if number > version.decision_number]
    if not later:
        return ""
    names = ", ".join(sorted(set(later)))
    return (
        f"Restoring version {version.number} sets aside {counted(len(later), 'edit')} by {names}. "
        "The script as it is now stays under Versions. Restore it?"
    )


def _moment(scenario: Scenario, given: str | None) -> tuple[str, Script]:
    if given and not given.isdecimal():
        raise Http404
    if not (review := load_review(scenario, until=int(given[:9]) if given else None)):
        raise Http404
    name = f"version {review.version.number}"
    if review.working.is_edited:
        name += f" with the edits up to decision {review.state}"
    return name if given else "the script as it is now", review.script
