"""The page with the linked views of a script, and the requests that its JavaScript makes."""

from collections.abc import Callable
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from acquisition.models import Scenario
from alignment.admin.document import review_document
from alignment.admin.layout import (
    DOWNLOADS,
    chosen_pass,
    chosen_review,
    chosen_version,
    render_tab,
    scenario_page,
)
from alignment.admin.picture import chosen_picture, graph_document
from alignment.admin.start_page import empty_page
from alignment.decisions.splitting import propose_split
from alignment.formats.script_files import WRITERS, picture_file
from alignment.models import Branch
from alignment.services import decisions
from alignment.services.history import latest_number
from alignment.services.permissions import MAY_EDIT, MAY_VIEW
from alignment.services.reviews import Review, load_review, require_review
from loomcore.admin.pages import View, user_of
from loomcore.admin.queue import once, read_edit, seen_by
from loomcore.messages.refusal import Conflict, Refusal

Document = dict[str, Any]


def as_json(view: Callable[..., Document]) -> View:
    """Give the view the chosen pass, and answer a conflict with the script as it is now."""

    @wraps(view)
    def answer(request: HttpRequest, scenario: Scenario, **more: Any) -> JsonResponse:
        branch = chosen_pass(request, scenario)
        try:
            document = view(request, scenario, branch, **more)
        except Conflict as conflict:
            now = _document(request, require_review(scenario, branch))
            return JsonResponse(now | {"refusal": str(conflict)}, status=409)
        except Refusal as refusal:
            return JsonResponse({"refusal": str(refusal)}, status=400)
        return JsonResponse(document, json_dumps_params={"separators": (",", ":")})

    return answer


@scenario_page(MAY_VIEW)
def script_page(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    if not (review := chosen_review(request, scenario)):
        return empty_page(request, scenario)
    context = {
        "branch": review.history.branch,
        "version": chosen_version(request, scenario),
        "modules": _modules(),
        "document": _document(request, review),
    }
    view = request.GET.get("view", "graph")
    return render_tab(request, scenario, view, "alignment/script.html", **context)


@scenario_page(MAY_VIEW)
def controls(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    return render_tab(request, scenario, "", "alignment/workbench/controls.html")


@scenario_page(MAY_VIEW)
@as_json
def state(request: HttpRequest, scenario: Scenario, branch: Branch | None) -> Document:
    """Answer with the script, or with nothing if the page has the latest state."""
    if request.GET.get("seen") == str(latest_number(scenario, branch)):
        return {}
    return _document(request, require_review(scenario, branch))


@scenario_page(MAY_VIEW)
@as_json
def graph(request: HttpRequest, scenario: Scenario, branch: Branch | None) -> Document:
    """Draw the script that the page has, even if someone has edited it since."""
    seen = load_review(scenario, branch, until=seen_by(request))
    return graph_document((seen or require_review(scenario, branch)).working, request.GET)


@scenario_page(MAY_VIEW)
@as_json
def split(request: HttpRequest, scenario: Scenario, branch: Branch | None) -> Document:
    script = require_review(scenario, branch).script
    return {"steps": propose_split(script, request.GET.get("event", ""))}


@scenario_page(MAY_EDIT)
@require_POST
@as_json
def edit(request: HttpRequest, scenario: Scenario, branch: Branch | None) -> Document:
    user, asked, seen = user_of(request), read_edit(request.body), seen_by(request)
    store = partial(decisions.apply_edit, scenario, user, asked, seen=seen, branch=branch)
    return _stored(request, scenario, branch, store)


@scenario_page(MAY_EDIT)
@require_POST
@as_json
def undo_or_redo(
    request: HttpRequest, scenario: Scenario, branch: Branch | None, is_undo: bool
) -> Document:
    reverse = decisions.undo if is_undo else decisions.redo
    return _stored(
        request, scenario, branch, partial(reverse, scenario, user_of(request), branch=branch)
    )


@scenario_page(MAY_VIEW)
def script_file(request: HttpRequest, scenario: Scenario, format: str) -> HttpResponse:
    if format not in DOWNLOADS or not (review := chosen_review(request, scenario)):
        raise Http404
    name = scenario.slug
    if version := chosen_version(request, scenario):
        name += f"-version-{version.number}"
    elif branch := review.history.branch:
        name += f"-pass-{branch.pk}"
    disposition = content_disposition_header(True, f"{name}.{format}")
    headers = {"Content-Type": DOWNLOADS[format][1], "Content-Disposition": disposition}
    if write := WRITERS.get(format):
        return HttpResponse(write(review.script), headers=headers)
    picture = chosen_picture(review.working, request.GET)
    return HttpResponse(picture_file(review.script, picture, format), headers=headers)


def _stored(
    request: HttpRequest,
    scenario: Scenario,
    branch: Branch | None,
    store: Callable[[], decisions.Applied],
) -> Document:
    if applied := once(request, store):
        return _document(request, applied.review) | {"note": applied.note}
    review = require_review(scenario, branch)
    return _document(request, review) | {"note": review.log.last_note(user_of(request))}


def _document(request: HttpRequest, review: Review) -> Document:
    document = review_document(review, user_of(request))
    if request.GET.get("version"):
        document["mayEdit"] = False
    if request.GET.get("view", "graph") == "graph":
        document["graph"] = graph_document(review.working, request.GET)
    return document


@cache
def _modules() -> list[str]:
    """List the page's JavaScript files, so that the browser fetches them all at once."""
    folders = ("alignment/workbench", "loomcore/review")
    files = ((folder, Path(str(finders.find(folder))).glob("*.js")) for folder in folders)
    return sorted(f"{folder}/{path.name}" for folder, paths in files for path in paths)
