"""Waiting for a job from a command or a notebook."""

import time
from collections.abc import Iterator, Sequence

from loomcore.jobs.attempts import claimable, run_job
from loomcore.jobs.workers import any_worker_alive
from loomcore.messages.progress import Progress, no_progress
from loomcore.messages.refusal import Refusal
from loomcore.models import Job

POLL_SECONDS = 0.1


def wait_for(jobs: Sequence[Job], watch: Progress, *, stand_in: bool = True) -> Iterator[Job]:
    """Yield each job once it has ended. While no worker lives, this process stands in for one."""
    for job in jobs:
        job.refresh_from_db()
        while job.is_active:
            if not (stand_in and not any_worker_alive(job.kind) and _run_next(job, watch)):
                watch(job.progress, job.message or "Waiting for a worker")
                time.sleep(POLL_SECONDS)
            job.refresh_from_db()
        yield job


def outcome_of(job: Job, watch: Progress = no_progress) -> str:
    """Wait for one job and return its message. If it didn't succeed, refuse with that message."""
    (job,) = wait_for([job], watch)
    if job.state != Job.State.DONE:
        raise Refusal(job.message or f"{job.title} was cancelled.")
    return job.message


def _run_next(job: Job, watch: Progress) -> bool:
    # A dead worker's job for the same subject has to end first.
    first = claimable().filter(kind=job.kind, subject=job.subject).order_by("id").first()
    return first is not None and run_job(first.pk, watch)
