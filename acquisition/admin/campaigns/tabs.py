"""What all pages of one campaign share: its look-up, its tabs, and the paging of its lists."""

from collections.abc import Callable, Collection, Mapping
from functools import wraps
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST

from acquisition.campaigns.choice_task import choice_task_of
from acquisition.campaigns.tasks import task_named
from acquisition.contributors.platforms import PROLIFIC
from acquisition.models import Campaign
from loomcore.admin.pages import View, admin_page, render_page

MAY_VIEW, MAY_CHANGE = "acquisition.view_campaign", "acquisition.change_campaign"
MAY_SEE_PAY, MAY_PAY = "acquisition.view_payment", "acquisition.change_payment"
PAGE_SIZE = 50
TABS = {
    "dashboard": "Dashboard",
    "answers": "Answers",
    "judgements": "Judgements",
    "people": "People",
    "prolific": "Prolific",
    "pay": "Pay",
    "settings": "Settings",
    "translation": "Translation",
}


def campaign_with(campaign_id: int) -> Campaign:
    return get_object_or_404(
        Campaign.objects.select_related("wording", "prolific_study"), pk=campaign_id
    )


def campaign_page(permission: str, *, post_only: bool = False) -> Callable[[View], View]:
    """Require the permission, and give the view its campaign in place of the address's id."""

    def protect(view: View) -> View:
        @wraps(view)
        def with_campaign(request: HttpRequest, campaign_id: int, **parts: Any) -> Any:
            return view(request, campaign_with(campaign_id), **parts)

        return admin_page(permission)(require_POST(with_campaign) if post_only else with_campaign)

    return protect


def page_of(request: HttpRequest, rows: Any) -> "Page[Any]":
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))


def chosen_view(request: HttpRequest, views: Collection[str]) -> str:
    """The view of a list that the address asks for, or else the first."""
    return asked if (asked := request.GET.get("view", "")) in views else next(iter(views))


def count_views(rows: QuerySet[Any], views: Mapping[str, Q]) -> dict[str, int]:
    # Numbered, as a view's title is no valid name in SQL.
    counters = {f"n{n}": Count("id", filter=one) for n, one in enumerate(views.values())}
    return dict(zip(views, rows.aggregate(**counters).values(), strict=True))


def is_on_prolific(campaign: Campaign) -> bool:
    """Whether the campaign is for Prolific, or people from there have used its plain link."""
    from_prolific = campaign.visits.filter(contributor__platform=PROLIFIC)
    return campaign.platform == PROLIFIC or from_prolific.exists()


def render_tab(request: HttpRequest, campaign: Campaign, tab: str, **context: Any) -> HttpResponse:
    task = task_named(campaign.task)
    has_study = hasattr(campaign, "prolific_study")
    applies = {
        "judgements": choice_task_of(campaign),
        "prolific": has_study or campaign.platform == PROLIFIC,
    }
    tabs = [
        (title, reverse(f"campaign-{name}", args=[campaign.pk]), name == tab)
        for name, title in TABS.items()
        if applies.get(name, True)
    ]
    context |= {"campaign": campaign, "task": task, "tabs": tabs, "has_study": has_study}
    return render_page(request, f"campaigns/{tab}.html", campaign.name, **context)
