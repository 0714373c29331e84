"""The API calls for building and fetching releases, and deciding on held answers."""

import datetime

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from acquisition.services.scenarios import find_scenarios
from loomcore.models import Job
from scriptloom.api.access import Given, Id, Needs, caller, paged
from scriptloom.api.jobs import JobOut
from scriptloom.models import Release, ReleaseState
from scriptloom.services.clearances import decide_hold, find_holds
from scriptloom.services.releases import MAY_RELEASE, may_download, open_bundle, request_release

router = Router(auth=Needs("scriptloom.view_release"))


class ReleaseIn(Given):
    version: str
    scenarios: list[str] = []
    title: str | None = None
    authors: str | None = None
    licence: str | None = None
    description: str | None = None
    seed: int | None = None
    variables: list[str] | None = Field(None, description="Those to publish. By default, none.")
    allow_rare: bool = Field(False, description="Also with values that fewer than five share.")


class ReleaseOut(Schema):
    id: int
    version: str
    title: str
    date: datetime.date
    state: ReleaseState
    sha256: str
    counts: dict[str, int]
    variables: list[str]


class HoldOut(Schema):
    id: str
    place: str
    text: str
    contacts: list[str]


class Verdict(Given):
    keep: bool


@router.get("/releases", response=list[ReleaseOut])
@paged
def list_releases(request: HttpRequest) -> QuerySet[Release]:
    return Release.objects.all()


@router.post("/releases", response=JobOut, auth=Needs(MAY_RELEASE))
def build_release(request: HttpRequest, body: ReleaseIn) -> Job:
    details = body.model_dump(exclude_none=True, exclude={"scenarios"})
    scenarios = find_scenarios(body.scenarios) if body.scenarios else []
    return request_release(scenarios=scenarios, **details)


@router.get("/releases/{release_id}/bundle")
def download_release(request: HttpRequest, release_id: Id) -> FileResponse:
    """Only owners get a release that holds variables."""
    release = get_object_or_404(Release, pk=release_id)
    if not may_download(caller(request), release):
        raise PermissionDenied
    return FileResponse(open_bundle(release), as_attachment=True, filename=release.file_name)


@router.get("/holds", response=list[HoldOut], auth=Needs(MAY_RELEASE))
@paged
def list_holds(request: HttpRequest) -> list[dict[str, object]]:
    """Answers that may hold an e-mail address or a phone number. Releases wait for them."""
    return [hold._asdict() for hold in find_holds()]


@router.post("/holds/{hold_id}", response=None, auth=Needs(MAY_RELEASE))
def decide_on_hold(request: HttpRequest, hold_id: str, body: Verdict) -> None:
    """Keep the text as it is, or leave its sequence or story out."""
    decide_hold(hold_id, keep=body.keep, decided_by=caller(request).get_username())
