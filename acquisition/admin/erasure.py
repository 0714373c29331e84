"""The Erase page, and the action that leads to it from the lists of sequences and stories."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from acquisition.models import Sequence, Story
from acquisition.services.erasure import traces
from acquisition.services.erasure.cleanup import is_finishing
from acquisition.services.erasure.people import MAY_ERASE, erase
from loomcore.admin.pages import admin_page, refusals_as_messages, render_page, whole_number
from loomcore.messages.refusal import Refusal
from loomcore.storage.copies import copies_out_of_reach

PAGE = "erase-contributor"
MOST_AT_ONCE = 200


@admin_page(MAY_ERASE)
def erase_page(request: HttpRequest) -> HttpResponse:
    # By POST, so that no proxy's log holds the id.
    name, found = request.POST.get("contributor", "").replace("\0", ""), traces.Traces([], [])
    with refusals_as_messages(request):
        found = traces.find_by_id(name) if name else traces.find_writers(_chosen_texts(request))
        if "confirmed" in request.POST:
            return _erase(request, found)
    return render_page(
        request,
        "acquisition/erase.html",
        "Erase a person",
        name=name,
        certain=list(map(traces.summary_of, found.certain)),
        possible=list(map(traces.summary_of, found.possible[:MOST_AT_ONCE])),
        possible_count=len(found.possible),
        is_finishing=is_finishing(),
        copies=copies_out_of_reach(),
    )


@admin.action(description="Erase their writers…", permissions=["erase"])
def erase_writers(
    model_admin: Any, request: HttpRequest, texts: QuerySet[Any]
) -> HttpResponse | None:
    """Go to the Erase page, which shows all that the chosen texts' writers have left."""
    if len(ids := texts.values_list("id", flat=True)[: MOST_AT_ONCE + 1]) > MOST_AT_ONCE:
        messages.error(request, f"Choose at most {MOST_AT_ONCE} at a time.")
        return None
    return redirect(reverse(PAGE, query={texts.model._meta.model_name: list(ids)}))


def _chosen_texts(request: HttpRequest) -> list[Sequence | Story]:
    sequences, stories = (
        [whole_number(given, name) for given in request.GET.getlist(name)]
        for name in ("sequence", "story")
    )
    return [*Sequence.objects.filter(pk__in=sequences), *Story.objects.filter(pk__in=stories)]


def _erase(request: HttpRequest, found: traces.Traces) -> HttpResponse:
    ticked = request.POST.getlist("also")
    if not (theirs := found.certain + [x for x in found.possible if traces.trace_id(x) in ticked]):
        raise Refusal("Nothing was erased. Tick what is theirs.")
    erasure = erase(*theirs)
    tell = messages.warning if erasure.pending else messages.success
    tell(request, " ".join([str(erasure), *erasure.pending]))
    return redirect(PAGE)
