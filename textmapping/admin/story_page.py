"""The page of one story, and the requests that its JavaScript makes.

With `?pass=own`, each of them is about the user's independent pass, and shows nothing shared.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from acquisition.models import Scenario, Story
from loomcore.admin.pages import (
    View,
    admin_page,
    refusals_as_messages,
    render_page,
    user_of,
    whole_number,
)
from loomcore.admin.queue import once, read_edit, seen_by
from loomcore.messages.refusal import Conflict, Refusal
from textmapping.admin.document import Document, graph_document, story_document
from textmapping.admin.story_list import list_url
from textmapping.services import corrections, passes, placements
from textmapping.services.languages import why_unmapped
from textmapping.services.overview import next_to_review
from textmapping.services.permissions import MAY_CORRECT, MAY_VIEW
from textmapping.services.stories import StoredStory, require_story


def as_json(view: Callable[..., Document]) -> View:
    """Send the view's reply as JSON. A refusal comes with the story as it is now, if it opens."""

    @wraps(view)
    def answer(request: HttpRequest, story_id: int, **more: bool) -> JsonResponse:
        story = _find(story_id)
        try:
            return JsonResponse(view(request, story, **more))
        except Refusal as refusal:
            reply: Document = {"refusal": str(refusal)}
            with suppress(Refusal):
                reply |= _reply(request, _open(request, story))
            return JsonResponse(reply, status=409 if isinstance(refusal, Conflict) else 400)

    return answer


@admin_page(MAY_VIEW)
def story_page(request: HttpRequest, story_id: int) -> HttpResponse:
    story = _find(story_id)
    with refusals_as_messages(request):
        try:
            return _page(request, _open(request, story))
        except passes.NoSuggestions:
            messages.info(request, passes.prepare(story, user_of(request)))
    return redirect(list_url(story.scenario_id))


def _page(request: HttpRequest, stored: StoredStory) -> HttpResponse:
    context = {
        "story": stored.row,
        "mapping": stored.mapping,
        "independent": stored.branch is not None,
        "document": story_document(stored, user_of(request)),
        "graph": graph_document(stored),
        "why_unmapped": "" if stored.mapping.version_id else why_unmapped(stored.row),
        "scenario_choices": Scenario.objects.all(),
        "list_url": list_url(stored.row.scenario_id),
        "next_story": _next_story(stored, user_of(request)),
    }
    return render_page(request, "textmapping/story.html", str(stored.row), **context)


@admin_page(MAY_VIEW)
@as_json
def patterns(request: HttpRequest, story: Story) -> Document:
    start = whole_number(request.GET.get("start"), "start")
    ranked = corrections.ranked_patterns(_open(request, story), start)
    return {"patterns": [entailment.to_json() for entailment in ranked]}


@admin_page(MAY_CORRECT)
@require_POST
@as_json
def edit(request: HttpRequest, story: Story) -> Document:
    seen, reviewer = seen_by(request), _pass_reviewer(request)
    version_id = whole_number(request.GET.get("version", "0"), "version")
    asked = corrections.prepare_edit(story, read_edit(request.body), reviewer)
    correct = partial(corrections.correct, story, user_of(request), asked)
    store = partial(correct, seen=seen, version_id=version_id, independent=bool(reviewer))
    return _reply(request, once(request, store) or _open(request, story))


@admin_page(MAY_CORRECT)
@require_POST
@as_json
def undo_or_redo(request: HttpRequest, story: Story, *, is_redo: bool) -> Document:
    corrections.warm_up(story, reviewer := _pass_reviewer(request))
    reverse = corrections.redo if is_redo else corrections.undo
    store = partial(reverse, story, user_of(request), independent=bool(reviewer))
    stored, _ = once(request, store) or (_open(request, story), "")
    return _reply(request, stored) | {"note": stored.log.last_note(user_of(request))}


@admin_page(MAY_CORRECT)
@require_POST
def move(request: HttpRequest, story_id: int) -> HttpResponse:
    chosen = request.POST.get("scenario", "")
    scenario = next((one for one in Scenario.objects.all() if str(one.pk) == chosen), None)
    if chosen and not scenario:
        raise Http404
    placements.move_story(_find(story_id), scenario)
    return redirect("story", story_id)


def _find(story_id: int) -> Story:
    return get_object_or_404(Story.objects.exclude(text=""), pk=story_id)


def _open(request: HttpRequest, story: Story) -> StoredStory:
    """Load the shared story, or the story as the user's independent pass sees it."""
    reviewer = _pass_reviewer(request)
    return passes.open_pass(story, reviewer) if reviewer else require_story(story)


def _pass_reviewer(request: HttpRequest) -> User | None:
    """Return the user if the request is about their independent pass."""
    return user_of(request) if request.GET.get("pass") == "own" else None


def _reply(request: HttpRequest, stored: StoredStory) -> Document:
    return {"story": story_document(stored, user_of(request))}


def _next_story(stored: StoredStory, user: User) -> Story | None:
    if stored.branch and stored.row.scenario:
        return passes.next_for_pass(stored.row.scenario, user, after=stored.row)
    return next_to_review(stored.row, stored.mapping.certainty)
