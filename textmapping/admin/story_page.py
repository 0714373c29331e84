"""The page of one story, and the requests that its JavaScript makes."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from acquisition.models import Scenario, Story
from alignment.script.thinning import readable_count, strong_edges
from loomcore.admin.pages import View, admin_page, render_page, user_of, whole_number
from loomcore.admin.queue import once, read_edit, seen_by
from loomcore.messages.refusal import Conflict, Refusal
from textmapping.admin.document import Document, story_document
from textmapping.services import corrections, passes, placements
from textmapping.services.overview import next_to_review
from textmapping.services.permissions import MAY_CORRECT, MAY_VIEW
from textmapping.services.stories import StoredStory, load_story


def as_json(view: Callable[[HttpRequest, Story], Document]) -> View:
    """A refusal comes with the story as it is now."""

    @wraps(view)
    def answer(request: HttpRequest, story_id: int) -> JsonResponse:
        try:
            return JsonResponse(view(request, get_object_or_404(Story, pk=story_id)))
        except Refusal as refusal:
            document = {
                "refusal": str(refusal),
                "story": _document(request, _seen(request, story_id)),
            }
            return JsonResponse(document, status=409 if isinstance(refusal, Conflict) else 400)

    return answer


@admin_page(MAY_VIEW)
def story_page(request: HttpRequest, story_id: int) -> HttpResponse:
    stored = _seen(request, story_id)
    context = {
        "story": stored.row,
        "mapping": stored.mapping,
        "independent": _is_independent(request),
        "document": _document(request, stored),
        "graph": _graph(stored),
        "scenario_choices": Scenario.objects.all(),
        "next_story": _next_story(request, stored),
    }
    return render_page(request, "textmapping/story.html", str(stored.row), **context)


@admin_page(MAY_VIEW)
@as_json
def patterns(request: HttpRequest, story: Story) -> Document:
    start = whole_number(request.GET.get("start"), "start")
    ranked = corrections.ranked_patterns(_seen(request, story.pk), start)
    return {"patterns": [entailment.to_json() for entailment in ranked]}


@admin_page(MAY_CORRECT)
@require_POST
@as_json
def edit(request: HttpRequest, story: Story) -> Document:
    seen, independent = seen_by(request), _is_independent(request)
    user = user_of(request)
    asked = corrections.prepare_edit(story, read_edit(request.body), user if independent else None)
    store = partial(corrections.correct, story, user, asked, seen=seen, independent=independent)
    return {"story": _document(request, once(request, store) or _seen(request, story.pk))}


@admin_page(MAY_CORRECT)
@require_POST
@as_json
def undo(request: HttpRequest, story: Story) -> Document:
    return _reverse(request, story, corrections.undo)


@admin_page(MAY_CORRECT)
@require_POST
@as_json
def redo(request: HttpRequest, story: Story) -> Document:
    return _reverse(request, story, corrections.redo)


@admin_page(MAY_CORRECT)
@require_POST
def move(request: HttpRequest, story_id: int) -> HttpResponse:
    chosen = request.POST.get("scenario", "")
    scenario = next((one for one in Scenario.objects.all() if str(one.pk) == chosen), None)
    if chosen and not scenario:
        raise Http404
    placements.move_story(_stored(story_id).row, scenario)
    return redirect("story", story_id)


def _reverse(
    request: HttpRequest, story: Story, reverse: Callable[..., tuple[StoredStory, str]]
) -> Document:
    corrections.warm_up(story, user_of(request) if _is_independent(request) else None)
    store = partial(reverse, story, user_of(request), independent=_is_independent(request))
    stored, note = once(request, store) or (_seen(request, story.pk), "")
    return {"story": _document(request, stored), "note": note}


def _stored(story_id: int) -> StoredStory:
    if not (stored := load_story(story_id)):
        raise Http404
    return stored


def _seen(request: HttpRequest, story_id: int) -> StoredStory:
    """Gives the shared story, or the story as the user's independent pass sees it."""
    stored = _stored(story_id)
    return passes.open_pass(stored.row, user_of(request)) if _is_independent(request) else stored


def _is_independent(request: HttpRequest) -> bool:
    return request.GET.get("pass") == "own"


def _document(request: HttpRequest, stored: StoredStory) -> Document:
    return story_document(stored, user_of(request))


def _next_story(request: HttpRequest, stored: StoredStory) -> Story | None:
    if stored.branch and stored.row.scenario:
        return passes.next_for_pass(stored.row.scenario, user_of(request), after=stored.row)
    return next_to_review(stored.row, stored.mapping.certainty)


def _graph(stored: StoredStory) -> dict[str, Any] | None:
    if not (script := stored.types.script):
        return None
    rows = {event.id: row for row, event in enumerate(script.events)}
    edges = strong_edges(script, readable_count(script))
    return {
        "events": [[event.id, event.label, event.support] for event in script.events],
        "edges": [[rows[edge.before], rows[edge.after], edge.count] for edge in edges],
        "sequences": script.sequence_count,
    }
