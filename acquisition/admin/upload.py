"""The import page.

The browser sends the files anew for each preview, so the server never keeps a copy of a survey's
addresses and locations.
"""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from acquisition.formats.columns import ROLE_TITLES, Column, ColumnRole
from acquisition.formats.consent import gives_consent
from acquisition.formats.reading import ReadOptions
from acquisition.formats.variable_columns import may_be_variable
from acquisition.services.imports.files import import_sources, uploaded_sources
from loomcore.admin.pages import admin_page, render_page
from loomcore.messages.refusal import Refusal

ROLE_FIELD = "role:"
GUESSED = "guessed-"
ENCODINGS = {
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB 18030)",
    "big5": "Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
    "mac_roman": "Western European (Mac)",
}


@admin_page("acquisition.add_sequence")
def upload(request: HttpRequest) -> HttpResponse:
    if "HX-Request" in request.headers:
        preview = _import(request, dry_run=True) if request.FILES else {}
        return render(request, "acquisition/upload_preview.html", preview)
    outcome = _import(request, dry_run=False) if request.method == "POST" else {}
    if report := outcome.get("report"):
        messages.success(request, render_to_string("acquisition/upload_report.html", outcome))
        is_only_stories = report.has_stories and not report.examples
        listed = "story" if is_only_stories else "scenario"
        return redirect(f"admin:acquisition_{listed}_changelist")
    return render_page(request, "acquisition/upload.html", "Import", encodings=ENCODINGS, **outcome)


def _import(request: HttpRequest, *, dry_run: bool) -> dict[str, Any]:
    options = ReadOptions(
        request.POST.get("scenario", "").strip() or None,
        _chosen_roles(request),
        "stories" in request.POST,
        request.POST.get("encoding") or None,
        request.POST.getlist("consent_value"),
        chosen_variables(request),
    )
    outcome: dict[str, Any]
    try:
        sources = uploaded_sources(request.FILES.getlist("files"))
        outcome = {"report": import_sources(sources, options, dry_run=dry_run)}
    except Refusal as refusal:
        outcome = {"problem": str(refusal)}
    # A page that is drawn anew has no file for the choices to apply to.
    return outcome | {"reading": options} | (_choices(options) if dry_run else {})


def _choices(options: ReadOptions) -> dict[str, Any]:
    """The preview's choices of roles and consent, for one table only, as they would go to all."""
    if len(tables := [file for file in options.files if file.columns]) != 1:
        return {"has_several_tables": bool(tables)}
    columns = [column for column in tables[0].columns if column.heading or column.values]
    used = [
        x
        for x in columns
        if x.role != ColumnRole.IGNORE or x.is_in_doubt or x.is_filter or x.variable
    ]
    answers = tables[0].sieve.consent_answers if tables[0].sieve else []
    is_asked = options.consent_values or None in map(gives_consent, answers)
    return {
        "used_columns": used,
        "other_columns": [column for column in columns if column not in used],
        "consent_answers": answers if is_asked else [],
        "roles": ROLE_TITLES,
        "may_be_variables": {x.index for x in columns if x.variable or _is_offered(x)},
    }


def _is_offered(column: Column) -> bool:
    return column.role == ColumnRole.IGNORE and may_be_variable(column)


def chosen_variables(request: HttpRequest) -> list[str]:
    """The ticked columns by number, each with the name that was typed for it."""
    numbers = request.POST.getlist("variable")
    return [f"#{n}={request.POST.get(f'name:{n}', '').replace('=', ' ').strip()}" for n in numbers]


def _chosen_roles(request: HttpRequest) -> dict[str, str]:
    """The chosen roles by column number, as titles may repeat. An unchanged guess is no choice."""
    sent = {
        f"#{name.removeprefix(ROLE_FIELD)}": role
        for name, role in request.POST.dict().items()
        if name.startswith(ROLE_FIELD)
    }
    chosen = {column: role for column, role in sent.items() if not role.startswith(GUESSED)}
    roles = set(chosen.values())
    # Adding or removing one step column keeps the others.
    if roles & {ColumnRole.TEXT, ColumnRole.IGNORE} and ColumnRole.LIST not in roles:
        kept = [column for column, role in sent.items() if role == GUESSED + ColumnRole.TEXT]
        chosen |= dict.fromkeys(kept, ColumnRole.TEXT)
    return chosen
