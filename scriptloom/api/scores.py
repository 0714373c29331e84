"""The API calls for scoring new people against a frozen norm."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, UploadedFile

from acquisition.corpus.records import StepKey
from acquisition.formats.column_roles import parse_roles
from acquisition.formats.reading import ReadOptions
from acquisition.models import Scenario
from acquisition.services.imports.files import uploaded_sources
from acquisition.services.variables import MAY_SEE_VARIABLES
from alignment.models import PlacementCorrection
from alignment.scores.results import CAUTION, Scores
from alignment.services import scores
from alignment.services.permissions import MAY_ALIGN, MAY_APPROVE, MAY_EDIT, MAY_VIEW
from alignment.services.scores_sheet import People, Sheet, correct, load_sheet
from loomcore.models import Job
from scriptloom.api.access import MAX_NUMBER, Given, Id, Needs, Paging, caller
from scriptloom.api.files import ImportOut
from scriptloom.api.jobs import JobOut

router = Router(auth=Needs(MAY_VIEW))
SCORES = "/scenarios/{scenario_id}/scores"


class NormIn(Given):
    version: int | None = Field(
        None, ge=1, le=MAX_NUMBER, description="By default the approved one, or else the latest."
    )
    people: str = Field("", description="The scenario that holds the people to score.")


class PeopleOptions(Schema):
    column: list[str] = Field([], description="What a column holds, as `TITLE=ROLE`.")
    variable: list[str] = Field([], description="The columns to keep as variables.")
    encoding: str = Field("", description="That of files that aren't UTF-8, such as `cp1250`.")
    consent_value: list[str] = Field([], description="The answers that give consent.")
    any_scenario: bool = Field(False, description="Take files that name another scenario too.")


class TableOut(Schema):
    caution: str = CAUTION
    version: int = Field(description="The norm's version.")
    people_scenario_id: int
    waiting: int = Field(description="How many sequences aren't scored yet.")
    left_out: int = Field(description="How many are excluded or erased, and get no score.")
    count: int = Field(description="How many are scored. `limit` and `offset` count sequences.")
    items: list[dict[str, Any]]


class StepIn(Given):
    sequence: str
    position: int = Field(ge=0, le=MAX_NUMBER)
    seen: int | None = Field(
        None, description="The step's `correction` as you saw it. Guards against others' changes."
    )


class CorrectionIn(StepIn):
    event: str = Field(description='An event\'s id or label, "none" or "intrusion".')
    also: str = Field("", description="The step's second event.")


class CorrectionOut(Schema):
    correction: int = Field(description="The number of the step's latest correction, or 0.")
    corrected_by: str | None = None
    corrected_at: datetime | None = None


def _scenario(scenario_id: int) -> Scenario:
    return get_object_or_404(Scenario, pk=scenario_id)


@router.post(f"{SCORES}/norm", response=JobOut, auth=Needs(MAY_APPROVE))
def pin_norm(request: HttpRequest, scenario_id: Id, body: NormIn) -> Job:
    """Freezes a version as the norm, and scores everyone against it."""
    return scores.pin_norm(_scenario(scenario_id), body.version, body.people)


@router.post(f"{SCORES}/people", response=ImportOut, auth=Needs("acquisition.add_sequence"))
def add_people(
    request: HttpRequest,
    scenario_id: Id,
    files: File[list[UploadedFile]],
    options: Form[PeopleOptions],
) -> ImportOut:
    """Imports people to score into a scenario of their own."""
    reading = ReadOptions(
        roles=parse_roles(options.column),
        encoding=options.encoding or None,
        consent_values=options.consent_value,
        variables=options.variable,
    )
    scenario, sources = _scenario(scenario_id), uploaded_sources(files)
    report = scores.add_people(scenario, sources, reading, any_scenario=options.any_scenario)
    return ImportOut(
        summary=str(report), added=report.added, notes=list(report.notes), reading=report.reading
    )


@router.post(f"{SCORES}/run", response=JobOut, auth=Needs(MAY_ALIGN))
def score_waiting(request: HttpRequest, scenario_id: Id) -> Job:
    return scores.request_scoring(_scenario(scenario_id))


@router.get(SCORES, response=TableOut)
def list_scores(request: HttpRequest, scenario_id: Id, paging: Query[Paging.Input]) -> TableOut:
    """The rows of `scriptloom score`. They are a research measure, not a diagnosis."""
    sheet = load_sheet(_scenario(scenario_id))
    found = _scores(request, sheet, _page(sheet, paging))
    return _table(sheet, list(found.table.records()))


@router.get(f"{SCORES}/placements", response=TableOut)
def list_placements(request: HttpRequest, scenario_id: Id, paging: Query[Paging.Input]) -> TableOut:
    """Each step's placement, with its latest correction's number, author and time."""
    sheet = load_sheet(_scenario(scenario_id))
    latest = sheet.latest_corrections(people := _page(sheet, paging))
    rows = [
        row | _correction(latest.get(StepKey(row["sequence"], row["position"]))).model_dump()
        for row in _scores(request, sheet, people).placements.records()
    ]
    return _table(sheet, rows)


@router.post(f"{SCORES}/correct", response=CorrectionOut, auth=Needs(MAY_EDIT))
def correct_placement(request: HttpRequest, scenario_id: Id, body: CorrectionIn) -> CorrectionOut:
    scenario, key = _scenario(scenario_id), StepKey(body.sequence, body.position)
    return _correction(
        correct(scenario, caller(request), key, body.event, body.also, seen=body.seen)
    )


@router.post(f"{SCORES}/take-back", response=CorrectionOut, auth=Needs(MAY_EDIT))
def take_back_correction(request: HttpRequest, scenario_id: Id, body: StepIn) -> CorrectionOut:
    """The method's placement holds again."""
    scenario, key = _scenario(scenario_id), StepKey(body.sequence, body.position)
    return _correction(correct(scenario, caller(request), key, None, seen=body.seen))


def _page(sheet: Sheet, paging: Paging.Input) -> People:
    ids = sheet.scored.values_list("id", flat=True)[paging.offset : paging.offset + paging.limit]
    return sheet.scored.filter(pk__in=list(ids))


def _scores(request: HttpRequest, sheet: Sheet, people: People) -> Scores:
    return sheet.scores(people, with_variables=caller(request).has_perm(MAY_SEE_VARIABLES))


def _table(sheet: Sheet, items: list[dict[str, Any]]) -> TableOut:
    return TableOut(
        version=sheet.scoring.version.number,
        people_scenario_id=sheet.scoring.people_id,
        waiting=sheet.waiting.count(),
        left_out=sheet.left_out.count(),
        count=sheet.scored.count(),
        items=items,
    )


def _correction(line: PlacementCorrection | None) -> CorrectionOut:
    if not line:
        return CorrectionOut(correction=0)
    return CorrectionOut(
        correction=line.pk, corrected_by=line.author_name, corrected_at=line.created_at
    )
