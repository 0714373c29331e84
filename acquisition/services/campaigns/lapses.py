"""Clearing the variables of people who never finished, once their campaign is closed.

While it is open they may come back, and a late text must still get its condition.
"""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from acquisition.models import Campaign, CampaignState, Visit
from acquisition.services.campaigns.places import lock_campaign
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.messages.progress import Progress
from loomcore.messages.wording import counted
from loomcore.models import Job

CLEAR = "clear-unfinished-visits"
TIME_TO_FINISH = timedelta(days=1)


@transaction.atomic
def clear_lapsed(campaign: Campaign) -> None:
    """Clear the visits that hold no place now, and later those that are still under way."""
    lock_campaign(campaign.pk)
    visits = _with_values(campaign.pk)
    visits.exclude(assignments__held_until__gte=timezone.now()).update(variables={})
    if visits.exists():
        title = f"Clear the variables of unfinished visits to {campaign}"
        job = submit(CLEAR, campaign.pk, title, delay=TIME_TO_FINISH)
        # An earlier close may have queued it for sooner.
        Job.objects.filter(pk=job.pk).update(due_at=timezone.now() + TIME_TO_FINISH)


def clear(job: Job, report: Progress) -> Store:
    def store() -> str:
        lock_campaign(campaign_id := int(job.subject))
        return f"Cleared {counted(_with_values(campaign_id).update(variables={}), 'visit')}"

    return store


def _with_values(campaign_id: int) -> QuerySet[Visit]:
    closed = Visit.objects.filter(campaign=campaign_id, campaign__state=CampaignState.CLOSED)
    return closed.exclude(variables={})
