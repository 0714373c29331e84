"""The People tab: everyone who has started a campaign, and whether their work counts."""

from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from acquisition.admin.campaigns import tabs
from acquisition.admin.campaigns.tabs import MAY_PAY, MAY_SEE_PAY, campaign_page, render_tab
from acquisition.models import Campaign, Visit
from acquisition.prolific.statuses import UNPAID
from acquisition.services.visits.exclusions import keep_work, mark_test, people_of
from loomcore.admin.pages import go_back, refusals_as_messages

VIEWS = {
    "All": Q(),
    "Tests": Q(left_out=Visit.LeftOut.TEST),
    "Returned or rejected": Q(platform_status__in=UNPAID),
}
VERDICTS = {
    "test": (mark_test, True, "is now a test: it takes no place, and is in no data or pay file."),
    "real": (mark_test, False, "is no longer a test."),
    "keep": (keep_work, True, "counts. Its pay is decided under Pay."),
    "leave": (keep_work, False, "is left out again."),
}


@campaign_page(MAY_SEE_PAY)
def people(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    view = tabs.chosen_view(request, VIEWS)
    listed = people_of(campaign).filter(VIEWS[view])
    # By POST, so that no proxy's log holds the id.
    if name := request.POST.get("find", "").replace("\0", "").strip():
        named = Q(contributor__platform_id__iexact=name) | Q(contributor__pseudonym__iexact=name)
        listed = people_of(campaign).filter(named)
    return render_tab(
        request,
        campaign,
        "people",
        view="" if name else view,
        views=tabs.count_views(campaign.visits.all(), VIEWS).items(),
        find=name,
        page=tabs.page_of(request, listed),
        unpaid=UNPAID,
        on_prolific=tabs.is_on_prolific(campaign),
    )


@campaign_page(MAY_PAY, post_only=True)
def decide_visit(request: HttpRequest, campaign: Campaign, visit_id: int) -> HttpResponse:
    visit = get_object_or_404(campaign.visits, pk=visit_id)
    if (verdict := request.POST.get("verdict", "")) not in VERDICTS:
        raise Http404
    change, value, outcome = VERDICTS[verdict]
    with refusals_as_messages(request):
        change(campaign, [visit.pk], value)
        messages.success(request, f"The visit of {visit.contributor.pseudonym} {outcome}")
    return go_back(request, reverse("campaign-people", args=[campaign.pk]))
