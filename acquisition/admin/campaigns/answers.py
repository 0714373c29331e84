"""The review queue: a campaign's answers, the most suspect first."""

from django.contrib import messages
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse

from acquisition.admin.campaigns import tabs
from acquisition.admin.campaigns.tabs import MAY_CHANGE, MAY_VIEW, campaign_page, render_tab
from acquisition.campaigns.tasks import task_named
from acquisition.models import Assignment, Campaign, PlaceState
from acquisition.services.campaigns.progress import duration
from acquisition.services.inclusion import review_answers
from loomcore.admin.pages import go_back
from loomcore.messages.wording import counted

COUNTING = Q(visit__left_out="")
UNFLAGGED = COUNTING & Q(reviewed=False, suspicion=0)
VIEWS = {
    "To review": COUNTING & Q(reviewed=False),
    "Flagged": COUNTING & Q(suspicion__gt=0),
    "Kept": Q(reviewed=True, included=True),
    "Excluded": COUNTING & Q(included=False),
    "Surplus": Q(place=PlaceState.SURPLUS),
    "All": COUNTING,
    "Left out": ~COUNTING,
}


@campaign_page(MAY_VIEW)
def answers(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    view = tabs.chosen_view(request, VIEWS)
    counts = _counts(_answers(campaign))
    listed = _answers(campaign).filter(VIEWS[view])
    listed = listed.select_related("item__scenario", "visit__contributor", "visit__wording")
    listed = listed.prefetch_related("sequence__steps", "story")
    ordered = listed.order_by(F("suspicion").desc(nulls_last=True), "visit", "number")
    page = tabs.page_of(request, ordered)
    task = task_named(campaign.task)
    task.prefetch([one.item for one in page])
    return render_tab(
        request,
        campaign,
        "answers",
        view=view,
        views=[(name, counts[name]) for name in VIEWS if counts[name] or name != "Left out"],
        counts=counts,
        page=page,
        rows=[(one, task.describe(one), duration(one.seconds)) for one in page],
    )


@campaign_page(MAY_CHANGE, post_only=True)
def decide_answers(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Keep or exclude answers.

    The form's `verdict` is "keep" or "exclude", a colon, and an answer's id, "unflagged" or
    "people".
    """
    own = _answers(campaign)
    verdict, _, whom = request.POST.get("verdict", "").partition(":")
    given = [whom] if whom.isdecimal() else request.POST.getlist("answer")
    chosen = own.filter(pk__in=[one for one in given if one.isdecimal()])
    if whom == "unflagged":
        chosen = own.filter(UNFLAGGED)
    elif whom == "people":
        chosen = own.filter(visit__in=chosen.values("visit"))
    chosen = chosen.filter(COUNTING)
    ids = list(chosen.values_list("id", flat=True)) if verdict in ("keep", "exclude") else []
    decided = review_answers(chosen, included=verdict == "keep") if ids else 0
    if not request.accepts("text/html"):
        return JsonResponse({"answers": ids, "counts": _counts(own)})
    done = "Kept" if verdict == "keep" else "Excluded"
    messages.success(request, f"{done} {counted(decided, 'answer')}. Pay is not affected.")
    return go_back(request, reverse("campaign-answers", args=[campaign.pk]))


def _counts(answers: QuerySet[Assignment]) -> dict[str, int]:
    unchecked = COUNTING & Q(suspicion=None)
    return tabs.count_views(answers, VIEWS | {"unflagged": UNFLAGGED, "unchecked": unchecked})


def _answers(campaign: Campaign) -> QuerySet[Assignment]:
    return campaign.assignments.filter(answered_at__isnull=False, visit__erased=False)
