"""The jobs that finish an erasure, by removing the text's vectors and the files that hold it."""

import time
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from acquisition.services.scenarios import drop_vectors
from acquisition.signals import erasure_finishing
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.messages.progress import Progress
from loomcore.models import Job
from loomcore.storage.scratch import folders_made_before, remove_abandoned
from loomcore.storage.wiping import try_to_wipe

FINISH = "finish-erasure"
SHORTEST_PAUSE, LONGEST_PAUSE = timedelta(seconds=3), timedelta(minutes=10)
FORGET = "forget-vectors"
SECONDS_BETWEEN_LOOKS = 2


def request_finishing(erased_at: int) -> None:
    """Ask for another try, less often as `erased_at`, which is in nanoseconds, grows older."""
    age = timedelta(microseconds=(time.time_ns() - erased_at) / 1_000)
    pause = min(max(age / 3, SHORTEST_PAUSE), LONGEST_PAUSE)
    submit(FINISH, erased_at, "Remove erased text from the project's files", delay=pause)


def try_to_finish(erased_at: int) -> list[str]:
    """Remove what can be removed now. Returns a sentence for each place that is left."""
    remove_abandoned()
    pending = [reply for _, reply in erasure_finishing.send(None) if reply]
    if obstacle := try_to_wipe():
        pending.append(f"The text is still in the database's file, as {obstacle}.")
    for folder in folders_made_before(erased_at):
        pending.append(f"A release, export or training may still have the text in {folder}.")
    if not pending:
        # Earlier erasures are finished too. Their times all have as many digits.
        _open_jobs().filter(subject__lte=str(erased_at)).exclude(state=Job.State.RUNNING).delete()
    return pending


def finish(job: Job, report: Progress) -> Store:
    pending = try_to_finish(erased_at := int(job.subject))

    def store() -> str:
        if not pending:
            return "The text is gone"
        request_finishing(erased_at)
        return f"{' '.join(pending)} Another job will try again."

    return store


def is_finishing() -> bool:
    return _open_jobs().exists()


def drop_now_and_later(scenario_id: int) -> None:
    drop_vectors(scenario_id)
    _look_again(str(scenario_id))


def forget_vectors(job: Job, report: Progress) -> Store:
    """Drop a scenario's vectors again once the jobs that ran during an erasure have ended.

    Such a job may have read the text before, and stored vectors of it afterwards.
    """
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


def _open_jobs() -> QuerySet[Job]:
    return Job.objects.filter(kind=FINISH).exclude(state=Job.State.DONE)


def _running_jobs() -> QuerySet[Job]:
    running = Job.objects.filter(state=Job.State.RUNNING, due_at__gt=timezone.now())
    return running.exclude(kind=FORGET)


def _look_again(subject: str) -> None:
    delay = timedelta(seconds=SECONDS_BETWEEN_LOOKS)
    submit(FORGET, subject, "Drop the vectors of erased text", delay=delay)
