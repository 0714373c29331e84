"""The list of campaigns, and each one's dashboard."""

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from acquisition.admin.campaigns.tabs import MAY_CHANGE, MAY_VIEW, campaign_page, render_tab
from acquisition.campaigns.tasks import TASKS
from acquisition.models import Campaign
from acquisition.services.campaigns import setup
from acquisition.services.campaigns.costs import estimate, money
from acquisition.services.campaigns.progress import panels_for, progress, progress_of
from acquisition.services.payments.earnings import earnings
from acquisition.services.studies.recruitment import change_campaign
from loomcore.admin.pages import admin_page, go_back, refusals_as_messages, render_page


@admin_page(MAY_VIEW)
def campaign_list(request: HttpRequest) -> HttpResponse:
    rows = [(x, TASKS[x.campaign.task].title) for x in progress_of(list(Campaign.objects.all()))]
    # In the order in which a project needs them, which is from the lowest app up.
    apps = settings.INSTALLED_APPS
    tasks = sorted(TASKS.values(), key=lambda task: -apps.index(task.__module__.split(".")[0]))
    return render_page(request, "campaigns/list.html", "Campaigns", rows=rows, tasks=tasks)


@campaign_page(MAY_VIEW)
def dashboard(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    return render_tab(
        request,
        campaign,
        "dashboard",
        **_figures(campaign),
        estimate=estimate(campaign),
        reward=money(campaign.reward, campaign.currency),
        warnings=setup.warnings_for(campaign),
        codes={
            "Completed": campaign.completion_code,
            "No consent": campaign.no_consent_code,
            "Failed attention check": campaign.failed_check_code,
        },
    )


@campaign_page(MAY_VIEW)
def live_progress(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    return render(request, "campaigns/progress.html", {"campaign": campaign, **_figures(campaign)})


@campaign_page(MAY_VIEW)
def panels(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    return render(request, "campaigns/panels.html", {"panels": panels_for(campaign)})


@campaign_page(MAY_CHANGE, post_only=True)
def change_state(request: HttpRequest, campaign: Campaign, change: str) -> HttpResponse:
    if change not in setup.STATE_CHANGES:
        raise Http404
    with refusals_as_messages(request):
        if about_study := change_campaign(campaign, change):
            messages.info(request, about_study)
    return go_back(request, reverse("campaign-dashboard", args=[campaign.pk]))


@campaign_page("acquisition.delete_campaign", post_only=True)
def delete(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    with refusals_as_messages(request):
        setup.delete_campaign(campaign)
    return redirect("campaigns")


def _figures(campaign: Campaign) -> dict[str, object]:
    so_far = progress(campaign)
    return {"progress": so_far, "earnings": earnings(campaign, so_far.median_seconds)}
