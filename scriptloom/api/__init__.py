"""The REST API. Each call is a thin caller of a service, with the admin's permissions."""

from importlib.metadata import version

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI

from alignment.review.editing import Conflict
from loomcore.refusal import Refusal
from scriptloom.api import (
    campaigns,
    drafts,
    files,
    jobs,
    predictions,
    releases,
    scenarios,
    scripts,
    stories,
)
from scriptloom.api.access import CheckedJson

DESCRIPTION = """Make a token on the admin's API page, and send it as `Authorization: Bearer TOKEN`.
It may do what its person may. Lists are paged with `limit` and `offset`. A refusal has the status
400 or above and says why in `detail`. Slow work answers with a job to ask about."""

api = NinjaAPI(
    title="Scriptloom",
    version=version("scriptloom"),
    description=DESCRIPTION,
    urls_namespace="api",
    parser=CheckedJson(),
)
MODULES = scenarios, files, campaigns, jobs, scripts, stories, predictions, drafts, releases
for module in MODULES:
    api.add_router("", module.router, tags=[module.__name__.rpartition(".")[2]])


@api.exception_handler(Refusal)
def _refuse(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    status = 409 if isinstance(refusal, Conflict) else 400
    return api.create_response(request, {"detail": str(refusal)}, status=status)


@api.exception_handler(PermissionDenied)
def _forbid(request: HttpRequest, error: PermissionDenied) -> HttpResponse:
    return api.create_response(request, {"detail": "Your role may not do this."}, status=403)
