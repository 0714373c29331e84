"""The REST API. Each call is a thin caller of a service, with the admin's permissions."""

from importlib.metadata import version

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError

from loomcore.messages.refusal import Conflict, Refusal
from loomcore.messages.validation import TooLarge
from scriptloom.api import (
    campaigns,
    drafts,
    files,
    jobs,
    norms,
    predictions,
    releases,
    scenarios,
    scores,
    scripts,
    stories,
)
from scriptloom.api.access import CheckedJson

MAX_FAULTS = 10
MAX_MESSAGE_LENGTH = 2_000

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
MODULES = (
    scenarios,
    files,
    campaigns,
    jobs,
    scripts,
    norms,
    scores,
    stories,
    predictions,
    drafts,
    releases,
)
for module in MODULES:
    api.add_router("", module.router, tags=[module.__name__.rpartition(".")[2]])


@api.exception_handler(Refusal)
def _refuse(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    status = 409 if isinstance(refusal, Conflict) else 413 if isinstance(refusal, TooLarge) else 400
    return _answer(request, status, str(refusal))


@api.exception_handler(HttpError)
def _fail(request: HttpRequest, error: HttpError) -> HttpResponse:
    if isinstance(error.__cause__, Refusal):  # Ninja hides why it can't parse a body.
        return _refuse(request, error.__cause__)
    return _answer(request, error.status_code, str(error))


@api.exception_handler(ValidationError)
def _name_faults(request: HttpRequest, error: ValidationError) -> HttpResponse:
    return _answer(request, 422, error.errors[:MAX_FAULTS])


@api.exception_handler(PermissionDenied)
def _forbid(request: HttpRequest, error: PermissionDenied) -> HttpResponse:
    return _answer(request, 403, "Your role may not do this.")


def _answer(request: HttpRequest, status: int, detail: object) -> HttpResponse:
    return api.create_response(request, {"detail": _shortened(detail)}, status=status)


def _shortened(detail: object) -> object:
    """Cut the middle out of long messages. The start has the cause, and the end the remedy."""
    if isinstance(detail, dict):
        return {name: _shortened(value) for name, value in detail.items()}
    if isinstance(detail, list | tuple):
        return list(map(_shortened, detail))
    if isinstance(detail, str) and len(detail) > MAX_MESSAGE_LENGTH:
        kept = (MAX_MESSAGE_LENGTH - 1) // 2
        return f"{detail[:kept]}…{detail[-kept:]}"
    return detail
