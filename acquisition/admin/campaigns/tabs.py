"""What all pages of one campaign share: its name, state, buttons and tabs."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from acquisition.campaigns.choice_task import ChoiceTask
from acquisition.campaigns.tasks import task_named
from acquisition.contributors.platforms import PROLIFIC
from acquisition.models import Campaign
from loomcore.admin.pages import render_page

MAY_VIEW, MAY_CHANGE = "acquisition.view_campaign", "acquisition.change_campaign"
MAY_SEE_PAY, MAY_PAY = "acquisition.view_payment", "acquisition.change_payment"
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


def is_on_prolific(campaign: Campaign) -> bool:
    """Whether the campaign is for Prolific, or people from there have used its plain link."""
    from_prolific = campaign.visits.filter(contributor__platform=PROLIFIC)
    return campaign.platform == PROLIFIC or from_prolific.exists()


def render_tab(request: HttpRequest, campaign: Campaign, tab: str, **context: Any) -> HttpResponse:
    task = task_named(campaign.task)
    has_study = hasattr(campaign, "prolific_study")
    applies = {
        "judgements": isinstance(task, ChoiceTask),
        "prolific": has_study or campaign.platform == PROLIFIC,
    }
    tabs = [
        (title, reverse(f"campaign-{name}", args=[campaign.pk]), name == tab)
        for name, title in TABS.items()
        if applies.get(name, True)
    ]
    context |= {"campaign": campaign, "task": task, "tabs": tabs, "has_study": has_study}
    return render_page(request, f"campaigns/{tab}.html", campaign.name, **context)
