"""The job that follows answers. Delayed, so that no request waits for the broker."""

from datetime import timedelta

from acquisition.models import Campaign
from loomcore.jobs.queue import submit
from loomcore.models import Job

CHECK = "check-answers"
GATHERING_TIME = timedelta(seconds=15)


def request_check(campaign: Campaign, delay: timedelta = GATHERING_TIME) -> Job:
    return submit(CHECK, campaign.pk, f"Check the answers of {campaign.name}", delay=delay)
