"""The API calls for aligning, reading, editing and approving scripts."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from acquisition.models import Scenario
from alignment.decisions.edits import Edit
from alignment.formats.script_json import script_document
from alignment.models import Decision, ScriptVersion
from alignment.services import decisions, versions
from alignment.services.alignments import request_alignment
from alignment.services.permissions import MAY_ALIGN, MAY_APPROVE, MAY_EDIT, MAY_VIEW
from alignment.services.reviews import load_script, require_review
from loomcore.models import Job
from scriptloom.api.access import Given, Id, Needs, caller, paged
from scriptloom.api.jobs import JobOut

router = Router(auth=Needs(MAY_VIEW))
SCENARIO = "/scenarios/{scenario_id}"


class AlignmentIn(Given):
    """What isn't given stays as the latest script had it."""

    method: str | None = None
    granularity: float | None = None


class Seen(Given):
    seen: int | None = Field(
        None, description="The script's `state` as you saw it. Guards against others' changes."
    )


class DecisionIn(Seen):
    edit: Edit


class DecisionOut(Schema):
    number: int
    kind: Decision.Kind
    author_name: str
    created_at: datetime
    summary: str
    edit: dict[str, Any] | None


class ReversalOut(DecisionOut):
    target: int = Field(description="The number of the decision that was undone or redone.")


class VersionOut(Schema):
    number: int
    created_at: datetime
    event_count: int
    provenance: dict[str, Any]


def _scenario(scenario_id: int) -> Scenario:
    return get_object_or_404(Scenario, pk=scenario_id)


@router.post(f"{SCENARIO}/align", response=JobOut, auth=Needs(MAY_ALIGN))
def align(request: HttpRequest, scenario_id: Id, body: AlignmentIn) -> Job:
    return request_alignment(_scenario(scenario_id), **body.model_dump())


@router.get(f"{SCENARIO}/script")
def get_script(request: HttpRequest, scenario_id: Id) -> dict[str, Any]:
    """The script as it stands, in the format of its JSON file, with its `state`."""
    review = require_review(_scenario(scenario_id))
    return script_document(review.script) | {"state": review.state}


@router.get(f"{SCENARIO}/versions", response=list[VersionOut])
@paged
def list_versions(request: HttpRequest, scenario_id: Id) -> QuerySet[ScriptVersion]:
    return _scenario(scenario_id).versions.defer("body")


@router.get(f"{SCENARIO}/versions/{{number}}")
def get_version(request: HttpRequest, scenario_id: Id, number: Id) -> dict[str, Any]:
    version = get_object_or_404(ScriptVersion, scenario=scenario_id, number=number)
    return script_document(load_script(version))


@router.post(f"{SCENARIO}/approve", response=VersionOut, auth=Needs(MAY_APPROVE))
def approve(request: HttpRequest, scenario_id: Id, body: Seen) -> ScriptVersion:
    """Freezes the version that mapping and releases use."""
    return versions.approve(_scenario(scenario_id), caller(request), seen=body.seen)


@router.get(f"{SCENARIO}/decisions", response=list[DecisionOut])
@paged
def list_decisions(request: HttpRequest, scenario_id: Id) -> QuerySet[Decision]:
    """The shared script's history, oldest first."""
    return _scenario(scenario_id).decisions.filter(branch=None)


@router.post(f"{SCENARIO}/decisions", response=DecisionOut, auth=Needs(MAY_EDIT))
def decide(request: HttpRequest, scenario_id: Id, body: DecisionIn) -> Decision:
    """A step is written as `[sequence key, position]`."""
    scenario = _scenario(scenario_id)
    return decisions.apply_edit(scenario, caller(request), body.edit, seen=body.seen).decision


@router.post(f"{SCENARIO}/undo", response=ReversalOut, auth=Needs(MAY_EDIT))
def undo(request: HttpRequest, scenario_id: Id) -> Decision:
    """Takes back your latest decision that no colleague has built on."""
    return decisions.undo(_scenario(scenario_id), caller(request)).decision


@router.post(f"{SCENARIO}/redo", response=ReversalOut, auth=Needs(MAY_EDIT))
def redo(request: HttpRequest, scenario_id: Id) -> Decision:
    return decisions.redo(_scenario(scenario_id), caller(request)).decision
