"""Submitting, cancelling, retrying and finding jobs."""

import logging
from datetime import timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from loomcore.jobs.kinds import is_long
from loomcore.messages.refusal import Refusal
from loomcore.models import Job

logger = logging.getLogger(__name__)


@transaction.atomic
def submit(
    kind: str,
    subject: object,
    title: str,
    arguments: dict[str, Any] | None = None,
    *,
    delay: timedelta = timedelta(0),
) -> Job:
    """Queue a job, or add to the one of this kind that already waits for this subject.

    A delayed job reaches the broker through a worker's sweep, so the caller never waits for it.
    """
    due_at = timezone.now() + delay
    job, _ = Job.objects.select_for_update().get_or_create(
        kind=kind,
        subject=str(subject),
        state=Job.State.QUEUED,
        defaults={"title": title, "arguments": arguments or {}, "due_at": due_at},
    )
    merged = job.arguments | (arguments or {})
    if due_at < job.due_at or merged != job.arguments:
        job.due_at, job.arguments = min(due_at, job.due_at), merged
        job.save(update_fields=["due_at", "arguments"])
    if not delay:
        transaction.on_commit(partial(send, job.pk, kind))
    return job


def cancel(job: Job) -> None:
    """Cancel a job. A waiting one ends now, and a running one at its next report."""
    jobs = Job.objects.filter(pk=job.pk)
    jobs.filter(state=Job.State.QUEUED).update(
        state=Job.State.CANCELLED, message="", finished_at=timezone.now()
    )
    jobs.filter(state=Job.State.RUNNING).update(cancel_requested=True)


def retry(job: Job) -> Job:
    if not job.can_retry:
        raise Refusal(
            f"This job is {job.state}. Only a job that failed or was cancelled can be retried."
        )
    return submit(job.kind, job.subject, job.title, job.arguments)


def latest_jobs(*kinds: str) -> dict[str, Job]:
    """Return each subject's latest job. One that runs comes before a later one that waits."""
    jobs = Job.objects.filter(kind__in=kinds)
    shown = jobs.filter(Q(pk__in=latest_ids(jobs)) | Q(state=Job.State.RUNNING))
    return {job.subject: job for job in shown.order_by("-id")}


def latest_ids(jobs: QuerySet[Job]) -> QuerySet[Any]:
    """Select the id of each subject's last job among these, for use with `pk__in`."""
    return jobs.order_by().values("subject").annotate(last=Max("id")).values("last")


def job_task() -> Any:
    """Return the Celery task. It is imported on first use, since most commands send no job."""
    return import_string(settings.JOB_TASK)


def queue_name(*, long: bool) -> str:
    return f"{settings.CELERY_TASK_DEFAULT_QUEUE}{'-long' if long else ''}"


def send(job_id: int, kind: str) -> None:
    """Tell the workers. If the broker is down, a later sweep does."""
    try:
        job_task().apply_async([job_id], queue=queue_name(long=is_long(kind)), retry=False)
    except Exception as error:  # Each transport has its own errors.
        logger.warning("Job %s waits for the broker (%s).", job_id, type(error).__name__)
    else:
        Job.objects.filter(pk=job_id).update(sent_at=timezone.now())
