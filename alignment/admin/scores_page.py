"""The Scores tab: new people against a frozen norm, and correcting their steps' placements."""

import codecs
from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.contrib import messages
from django.contrib.humanize.templatetags.humanize import ordinal
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import content_disposition_header

from acquisition.corpus.records import StepKey
from acquisition.formats.reading import ReadOptions
from acquisition.models import Scenario
from acquisition.services.imports.files import uploaded_sources
from acquisition.services.variables import MAY_SEE_VARIABLES
from alignment.admin.layout import render_tab, scenario_action, scenario_page
from alignment.models import Scoring
from alignment.scores.measures import Assessment, Measures
from alignment.scores.results import CAUTION, TABLES, Percentiles, Scores
from alignment.services import scores as scoring
from alignment.services.permissions import MAY_ALIGN, MAY_APPROVE, MAY_EDIT, MAY_VIEW
from alignment.services.scores_sheet import People, Sheet, correct, load_sheet
from loomcore.admin.pages import refusals_as_messages, user_of, whole_number
from loomcore.models import Job

PEOPLE_A_PAGE = 50
DOUBTFUL_BELOW = 0.5
UNUSUAL_PERCENT = 5
WEAK_ENDS = {
    "steps": 0,
    "central": 0,
    "omissions": 100,
    "intrusions": 100,
    "sequencing_errors": 100,
    "repetitions": 100,
}
"""The measures that the page shows, and the percentile near which each stands out."""


@scenario_page(MAY_VIEW)
def scores(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    pinned = scoring.scoring_of(scenario)
    if not pinned and (other := Scoring.objects.filter(people=scenario).first()):
        return redirect("scores", other.scenario_id)
    if not (versions := list(scenario.versions.values_list("number", flat=True))):
        return redirect("script", scenario.pk)
    if not pinned:
        people = scoring.usual_people_name(scenario)
        return _render(request, scenario, "start", versions=versions, people=people)
    sheet = Sheet(pinned)
    page = Paginator(sheet.scored, PEOPLE_A_PAGE).get_page(request.GET.get("page"))
    ids = {one.key: one.pk for one in page}
    found = _scores(request, sheet, sheet.scored.filter(pk__in=ids.values()))
    variables = sorted({name for x in found.assessments for name in x.placed.record.variables})
    rows = [
        {
            "id": ids[one.placed.record.id],
            "key": one.placed.record.id,
            "file_id": one.placed.record.source_id,
            "cells": list(_cells(one.measures, percentiles)),
            "variables": [(x, one.placed.record.variables.get(x, "")) for x in variables],
            "corrections": sum(x.is_corrected for x in one.placed.placements),
            "in_norm": one.placed.in_norm,
        }
        for one, percentiles in zip(found.assessments, found.percentiles, strict=True)
    ]
    jobs = Job.objects.filter(kind=scoring.SCORE, subject=scenario.pk)
    return _render(
        request,
        scenario,
        "people",
        versions=versions,
        pinned=pinned,
        norm=sheet.norm,
        central=[(x, round(100 * share)) for x, share in sheet.norm.central_events()],
        is_current=sheet.is_current,
        waiting=sheet.waiting.count(),
        left_out=sheet.left_out.count(),
        has_other_ids=any(row["file_id"] not in ("", row["key"]) for row in rows),
        scoring_job=jobs.order_by("id").last(),
        page=page,
        rows=rows,
        variables=variables,
    )


@scenario_page(MAY_VIEW)
def person(request: HttpRequest, scenario: Scenario, sequence_id: int) -> HttpResponse:
    if not (pinned := scoring.scoring_of(scenario)):
        raise Http404
    sheet = Sheet(pinned)
    sequence = get_object_or_404(sheet.everyone, pk=sequence_id)
    found = _scores(request, sheet, alone := sheet.scored.filter(pk=sequence_id))
    if not found.assessments:
        return redirect("scores", scenario.pk)
    (one,), labels, latest = found.assessments, found.labels, sheet.latest_corrections(alone)
    out_of_order = _out_of_order(one, labels)
    steps = [
        row
        | {
            "line": (line := latest.get(StepKey(sequence.key, row["position"]))),
            "has_lapsed": bool(line and not line.takes_back and not row["corrected"]),
            "is_doubtful": not row["corrected"] and row["confidence"] < DOUBTFUL_BELOW,
            "belongs": out_of_order.get(row["position"]),
        }
        for row in found.placements.records()
    ]
    return _render(
        request,
        scenario,
        "person",
        sequence=sequence,
        record=one.placed.record,
        in_norm=one.placed.in_norm,
        cells=list(_cells(one.measures, found.percentiles[0])),
        steps=steps,
        events=sheet.script.events,
        omitted=[labels[id] for id in one.omitted],
        previous=sheet.scored.filter(pk__lt=sequence_id).last(),
        next=sheet.scored.filter(pk__gt=sequence_id).first(),
        list_page=sheet.scored.filter(pk__lt=sequence_id).count() // PEOPLE_A_PAGE + 1,
    )


@scenario_page(MAY_VIEW)
def download(request: HttpRequest, scenario: Scenario, name: str) -> HttpResponse:
    if name not in TABLES:
        raise Http404
    with refusals_as_messages(request):
        may_see = request.user.has_perm(MAY_SEE_VARIABLES)
        table = TABLES[name](load_sheet(scenario).all_scores(with_variables=may_see))
        # The mark makes Excel read it as UTF-8.
        response = HttpResponse(codecs.BOM_UTF8 + table.csv(), "text/csv; charset=utf-8")
        saved_as = content_disposition_header(True, f"{scenario.slug}.{name}.csv")
        response["Content-Disposition"] = str(saved_as)
        return response
    return redirect("scores", scenario.pk)


@scenario_action(MAY_APPROVE)
def pin(request: HttpRequest, scenario: Scenario) -> str:
    given = request.POST.get("version")
    version = whole_number(given, "version") if given else None
    scoring.pin_norm(scenario, version, request.POST.get("people", ""))
    return reverse("scores", args=[scenario.pk])


@scenario_action("acquisition.add_sequence")
def add_people(request: HttpRequest, scenario: Scenario) -> str:
    names = (name.strip() for name in request.POST.get("variables", "").split(","))
    options = ReadOptions(variables=list(filter(None, names)))
    sources, is_confirmed = (
        uploaded_sources(request.FILES.getlist("files")),
        "any_scenario" in request.POST,
    )
    report = scoring.add_people(scenario, sources, options, any_scenario=is_confirmed)
    messages.success(
        request, render_to_string("acquisition/upload_report.html", {"report": report})
    )
    return reverse("scores", args=[scenario.pk])


@scenario_action(MAY_ALIGN)
def run(request: HttpRequest, scenario: Scenario) -> str:
    scoring.request_scoring(scenario)
    return reverse("scores", args=[scenario.pk])


@scenario_action(MAY_EDIT)
def correct_step(request: HttpRequest, scenario: Scenario, sequence_id: int) -> str:
    """Saves each step that was changed, whichever button was pressed. A refusal stops only one."""
    people = scoring.require_scoring(scenario).people
    sequence, anchor = get_object_or_404(people.sequences, pk=sequence_id), ""
    for position in sequence.steps.values_list("position", flat=True):
        if wanted := _wanted(request.POST, position):
            with refusals_as_messages(request):
                seen = whole_number(request.POST.get(f"seen-{position}"), "seen")
                key = StepKey(sequence.key, position)
                correct(scenario, user_of(request), key, *wanted, seen=seen)
            anchor = anchor or f"#step-{position}"
    is_refused = len(messages.get_messages(request)) > 0  # The top of the page says why.
    return reverse("scores-person", args=[scenario.pk, sequence_id]) + anchor * (not is_refused)


def _wanted(sent: QueryDict, position: int) -> tuple[str | None, str] | None:
    """The step's event and second event, if the form changes or confirms them."""
    if sent.get("take_back") == str(position):
        return None, ""
    event, also, shown = (sent.get(f"{name}-{position}", "") for name in ("event", "also", "was"))
    is_meant = f"{event}|{also}" != shown or sent.get("confirm") == str(position)
    return (event, also) if event and is_meant else None


def _render(request: HttpRequest, scenario: Scenario, page: str, /, **more: Any) -> HttpResponse:
    template = f"alignment/scores/{page}.html"
    return render_tab(request, scenario, "scores", template, caution=CAUTION, **more)


def _scores(request: HttpRequest, sheet: Sheet, people: People) -> Scores:
    return sheet.scores(people, with_variables=request.user.has_perm(MAY_SEE_VARIABLES))


def _cells(measures: Measures, percentiles: Percentiles) -> Iterator[dict[str, Any]]:
    for name, end in WEAK_ENDS.items():
        percentile = percentiles[name]
        yield {
            "title": name.replace("_", " ").capitalize(),
            "value": getattr(measures, name),
            "percentile": "" if percentile is None else ordinal(round(percentile)),
            "is_unusual": percentile is not None and abs(end - percentile) <= UNUSUAL_PERCENT,
        }


def _out_of_order(one: Assessment, labels: dict[str, str]) -> dict[int, dict[str, list[str]]]:
    """The fewest steps that explain the reversals, and the events that each belongs around.

    It takes the step that is in the most, and of equals the later, until none is left.
    """
    marked, left = {}, one.reversals
    while uses := Counter(at for x in left for at in (x.first_position, x.second_position)):
        _, at = max((count, position) for position, count in uses.items())
        marked[at] = {
            "before": [labels[x.second] for x in left if x.first_position == at],
            "after": [labels[x.first] for x in left if x.second_position == at],
        }
        left = [x for x in left if at not in (x.first_position, x.second_position)]
    return marked
