"""Dropping the vectors of erased text, also those that a running job has yet to store."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from acquisition.services.scenarios import drop_vectors
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.messages.progress import Progress
from loomcore.models import Job

FORGET = "forget-vectors"
SECONDS_BETWEEN_LOOKS = 2


def drop_now_and_later(scenario_id: int) -> None:
    drop_vectors(scenario_id)
    _look_again(str(scenario_id))


def forget_vectors(job: Job, report: Progress) -> Store:
    """A job that read the text before its erasure may store vectors of it until that job ends."""
    scenario_id, _, watched = job.subject.partition(":")
    running = _running_jobs().filter(**{"pk": watched} if watched else {})
    still_running = list(running.values_list("id", flat=True))

    def store() -> str:
        for job_id in still_running:
            _look_again(f"{scenario_id}:{job_id}")
        if still_running and watched:
            return "Waiting for an earlier job"
        drop_vectors(int(scenario_id))
        return "Dropped"

    return store


def _running_jobs() -> QuerySet[Job]:
    running = Job.objects.filter(state=Job.State.RUNNING, due_at__gt=timezone.now())
    return running.exclude(kind=FORGET)


def _look_again(subject: str) -> None:
    delay = timedelta(seconds=SECONDS_BETWEEN_LOOKS)
    submit(FORGET, subject, "Drop the vectors of erased text", delay=delay)
