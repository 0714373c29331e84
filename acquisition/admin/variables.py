"""The Variables page, where an owner sees, adds and deletes what is known about the writers."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from acquisition.admin.upload import ENCODINGS, chosen_variables
from acquisition.formats.columns import ColumnRole
from acquisition.formats.variable_columns import may_be_variable
from acquisition.models import Scenario
from acquisition.services.imports.files import uploaded_source
from acquisition.services.imports.joins import JoinOptions, join_variables
from acquisition.services.variables import MAY_SEE_VARIABLES, delete_variable, stored_variables
from loomcore.admin.pages import admin_page, refusals_as_messages, render_page
from loomcore.messages.refusal import Refusal


@admin_page(MAY_SEE_VARIABLES)
def variables(request: HttpRequest) -> HttpResponse:
    if "HX-Request" in request.headers:
        preview = _join(request, dry_run=True) if request.FILES else {}
        return render(request, "acquisition/variables_preview.html", preview)
    if request.method == "POST":
        if report := (outcome := _join(request, dry_run=False)).get("report"):
            messages.success(request, " ".join([str(report), *report.notes]))
        else:
            messages.error(request, f"{outcome['problem']} Nothing was added.")
        return redirect("variables")
    return render_page(
        request,
        "acquisition/variables.html",
        "Variables",
        scenarios=Scenario.objects.all(),
        listings=stored_variables(),
        encodings=ENCODINGS,
    )


@admin_page(MAY_SEE_VARIABLES)
@require_POST
def delete(request: HttpRequest, scenario_id: int) -> HttpResponse:
    """Scenario 0 stands for the stories that have none."""
    scenario = get_object_or_404(Scenario, pk=scenario_id) if scenario_id else None
    with refusals_as_messages(request):
        messages.success(request, delete_variable(request.POST.get("name", ""), [scenario]))
    return redirect("variables")


def _join(request: HttpRequest, *, dry_run: bool) -> dict[str, Any]:
    options = JoinOptions(
        chosen_variables(request),
        request.POST.get("id_column", ""),
        request.POST.get("scenario") or None,
        "shown_ids" in request.POST,
        request.POST.get("encoding") or None,
    )
    outcome: dict[str, Any]
    try:
        if not (file := request.FILES.get("files")):
            raise Refusal("Choose a file.")
        outcome = {"report": join_variables(uploaded_source(file), options, dry_run=dry_run)}
    except Refusal as refusal:
        outcome = {"problem": str(refusal)}
    ids = next(iter(options.columns.with_role(ColumnRole.SEQUENCE)), None)
    columns = [column for column in options.columns if column.heading]
    return outcome | {
        "columns": columns,
        "offered": [column for column in columns if column.variable or may_be_variable(column)],
        "ids": ids,
        "is_waiting": ids and not options.variables,
    }
