"""Each subject's latest job."""

from typing import Any

from django.db.models import Max, Q, QuerySet

from loomcore.models import Job


def latest_ids(jobs: QuerySet[Job]) -> QuerySet[Any]:
    """Of each subject's last among these jobs, for `pk__in`."""
    return jobs.order_by().values("subject").annotate(last=Max("id")).values("last")


def latest_jobs(*kinds: str) -> dict[str, Job]:
    """By subject. One that runs comes before a later one that waits for it."""
    jobs = Job.objects.filter(kind__in=kinds)
    shown = jobs.filter(Q(pk__in=latest_ids(jobs)) | Q(state=Job.State.RUNNING))
    return {job.subject: job for job in shown.order_by("-id")}
