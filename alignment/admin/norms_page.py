"""The Norms tab, which shows the report, and its downloads."""

import codecs
from dataclasses import replace
from mimetypes import guess_type
from typing import TYPE_CHECKING

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header, urlencode

from acquisition.corpus.variables import names_in
from acquisition.models import Scenario
from acquisition.services.variables import MAY_SEE_VARIABLES
from alignment.admin.layout import render_tab, scenario_action, scenario_page
from alignment.norms.stability import MIN_PEOPLE
from alignment.services.permissions import MAY_ALIGN, MAY_VIEW
from alignment.services.stability import RESAMPLE, request_stability
from loomcore.messages.refusal import Refusal
from loomcore.models import Job

if TYPE_CHECKING:
    from alignment.norms.script_norms import ScriptNorms

TEMPLATE = "alignment/workbench/norms.html"


@scenario_page(MAY_VIEW)
def norms(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    # SciPy's statistics are slow to import, and no other page needs them.
    from alignment.norms.files import file_names
    from alignment.norms.report.page import report_body

    if not scenario.versions.exists():
        return redirect("script", scenario.pk)
    try:
        found = _chosen_norms(request, scenario)
    except Refusal as refusal:
        return render_tab(request, scenario, "norms", TEMPLATE, problem=refusal)
    problem = None
    try:
        chosen = found.comparison and found.comparison.groups.variable
    except Refusal as refusal:
        found, chosen, problem = replace(found, by=None), None, refusal
    context = {
        "problem": problem,
        "report": report_body(found),
        "variables": names_in(found.variables),
        "by": chosen,
        "files": file_names(found),
        "query": urlencode({"by": chosen} if chosen else {}),
        "has_stability": found.stability is not None,
        "may_resample": found.seen.people >= MIN_PEOPLE,
        "resampling": Job.objects.filter(kind=RESAMPLE, subject=scenario.pk).order_by("id").last(),
    }
    return render_tab(request, scenario, "norms", TEMPLATE, **context)


@scenario_page(MAY_VIEW)
def norms_file(request: HttpRequest, scenario: Scenario, name: str) -> HttpResponse:
    from alignment.norms.files import file_content

    try:
        content = file_content(_chosen_norms(request, scenario), name)
    except Refusal as refusal:
        raise Http404 from refusal
    if name.endswith(".csv"):
        content = codecs.BOM_UTF8 + content  # Or Excel reads it in a local code page.
    disposition = content_disposition_header(True, f"{scenario.slug}-{name}")
    return HttpResponse(content, guess_type(name)[0], headers={"Content-Disposition": disposition})


@scenario_action(MAY_ALIGN)
def measure_stability(request: HttpRequest, scenario: Scenario) -> None:
    request_stability(scenario)


def _chosen_norms(request: HttpRequest, scenario: Scenario) -> "ScriptNorms":
    from alignment.services.norms import current_norms

    may_see = request.user.has_perm(MAY_SEE_VARIABLES)
    return current_norms(scenario, request.GET.get("by") or None, with_variables=may_see)
