"""The People tab: everyone who has started a campaign, and whether their work counts."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST

from acquisition.admin.campaigns.tabs import (
    MAY_PAY,
    MAY_SEE_PAY,
    campaign_with,
    is_on_prolific,
    render_tab,
)
from acquisition.models import Visit
from acquisition.prolific.statuses import UNPAID
from acquisition.services.visits.exclusions import keep_work, mark_test, people_of
from loomcore.admin.pages import admin_page, go_back, refusals_as_messages

PAGE_SIZE = 50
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


@admin_page(MAY_SEE_PAY)
def people(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = campaign_with(campaign_id)
    view = request.GET.get("view", "") if request.GET.get("view") in VIEWS else "All"
    listed = people_of(campaign).filter(VIEWS[view])
    # By POST, so that no proxy's log holds the id.
    if name := request.POST.get("find", "").replace("\0", "").strip():
        named = Q(contributor__platform_id__iexact=name) | Q(contributor__pseudonym__iexact=name)
        listed = people_of(campaign).filter(named)
    counts = campaign.visits.aggregate(
        **{f"n{n}": Count("id", filter=one) for n, one in enumerate(VIEWS.values())}
    )
    return render_tab(
        request,
        campaign,
        "people",
        view="" if name else view,
        views=list(zip(VIEWS, counts.values(), strict=True)),
        find=name,
        page=Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page")),
        unpaid=UNPAID,
        on_prolific=is_on_prolific(campaign),
    )


@admin_page(MAY_PAY)
@require_POST
def decide_visit(request: HttpRequest, campaign_id: int, visit_id: int) -> HttpResponse:
    campaign = campaign_with(campaign_id)
    visit = get_object_or_404(campaign.visits, pk=visit_id)
    if (verdict := request.POST.get("verdict", "")) not in VERDICTS:
        raise Http404
    change, value, outcome = VERDICTS[verdict]
    with refusals_as_messages(request):
        change(campaign, [visit.pk], value)
        messages.success(request, f"The visit of {visit.contributor.pseudonym} {outcome}")
    return go_back(request, reverse("campaign-people", args=[campaign_id]))
