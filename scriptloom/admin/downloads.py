"""The export page and its downloads."""

import codecs
import shutil
from pathlib import Path

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from acquisition.models import Scenario
from acquisition.services.scenarios import find_scenarios
from acquisition.services.variables import MAY_SEE_VARIABLES
from loomcore.admin.pages import admin_page, refusals_as_messages, render_page, user_of
from loomcore.storage.scratch import Scratch
from scriptloom.exports import EXPORTS, export
from scriptloom.exports.release.bundle import pack


@admin_page("acquisition.view_sequence")
def export_page(request: HttpRequest) -> HttpResponse:
    scenarios, may_see = Scenario.objects.all(), request.user.has_perm(MAY_SEE_VARIABLES)
    offered = {name: one for name, one in EXPORTS.items() if may_see or not one.is_personal}
    return render_page(
        request,
        "scriptloom/export.html",
        "Export",
        exports=offered,
        scenarios=scenarios,
        has_people_to_score=any(one.is_for_scoring for one in scenarios),
    )


@admin_page("acquisition.view_sequence")
def download(request: HttpRequest, name: str) -> HttpResponseBase:
    with refusals_as_messages(request):
        scenario_names = list(filter(None, request.GET.getlist("scenario")))
        return export_response(name, scenario_names, user_of(request), for_excel=True)
    return redirect("export")


def export_response(
    name: str, scenario_names: list[str], user: User, *, for_excel: bool = False
) -> FileResponse:
    """Answer with an export: a single table as it is, and anything else as a zip archive."""
    may_see = user.has_perm(MAY_SEE_VARIABLES)
    if name in EXPORTS and EXPORTS[name].is_personal and not may_see:
        raise PermissionDenied
    with Scratch() as scratch:
        folder = scratch.path / "export"
        path, *others = export(name, find_scenarios(scenario_names), folder, with_variables=may_see)
        if others or path.suffix != ".csv":
            pack(folder, path := scratch.path / f"{name}.zip")
        elif for_excel:
            path = _with_byte_order_mark(path, scratch.path / path.name)
        # The open file outlives its folder.
        return FileResponse(path.open("rb"), as_attachment=True, filename=path.name)


def _with_byte_order_mark(table: Path, marked: Path) -> Path:
    """Copy a table with the mark that makes Excel read it as UTF-8 and keep its accents."""
    with table.open("rb") as file, marked.open("wb") as copy:
        copy.write(codecs.BOM_UTF8)
        shutil.copyfileobj(file, copy)
    return marked
