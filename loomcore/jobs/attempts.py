"""Running a job so that it ends once, whoever else tries and whoever dies."""

import logging
import threading
from contextlib import suppress
from datetime import timedelta

from django import db
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from loomcore.jobs.kinds import Store, work_for
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.models import Job

LEASE = timedelta(seconds=15)
HEARTBEAT_SECONDS = 0.5
MAX_ATTEMPTS = 3

logger = logging.getLogger(__name__)


class Stopped(Exception):
    """The job was cancelled, or another worker has taken it over."""


def claimable() -> QuerySet[Job]:
    """Select the jobs that wait and are due, and the running ones whose lease has ended."""
    return Job.objects.filter(state__in=Job.ACTIVE, due_at__lte=timezone.now())


def run_job(job_id: int, watch: Progress | None = None) -> bool:
    """Run the job if it can be claimed, and say whether it could."""
    if job := _claim(job_id):
        Attempt(job, watch).run()
    return job is not None


def _claim(job_id: int) -> Job | None:
    # The constraint fails while an earlier job runs for the same subject. The sweep tries again.
    with suppress(db.IntegrityError), transaction.atomic():
        waiting = claimable().filter(pk=job_id)
        lease_end = timezone.now() + LEASE
        if waiting.update(
            state=Job.State.RUNNING, attempt=F("attempt") + 1, due_at=lease_end, sent_at=None
        ):
            return Job.objects.get(pk=job_id)
    return None


class Attempt:
    """One hold on a job. Every write names the attempt, so a lost hold writes nothing."""

    def __init__(self, job: Job, watch: Progress | None) -> None:
        self._job, self._watch = job, watch
        self._held = Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)
        self._wanted = self._held.filter(cancel_requested=False)
        self._share, self._stage = 0.0, "Starting"
        self._should_stop = job.cancel_requested
        self._ended = threading.Event()

    def run(self) -> None:
        heartbeat = threading.Thread(target=self._keep_lease, daemon=True)
        heartbeat.start()
        logger.info(
            "Job %s (%s) starts attempt %s.", self._job.pk, self._job.kind, self._job.attempt
        )
        try:
            self._finish(self._work())
        except Stopped:
            self._end(Job.State.CANCELLED, "")
        except KeyboardInterrupt:
            self._end(Job.State.CANCELLED, "")
            raise
        except Refusal as refusal:
            self._end(Job.State.FAILED, str(refusal))
        except (db.InterfaceError, db.OperationalError):
            # The database is away or full. When the lease ends, the job is tried again.
            logger.exception("Job %s lost the database.", self._job.pk)
            connection.close()
        except Exception as error:
            logger.exception("Job %s failed.", self._job.pk)
            message = f"An unexpected {type(error).__name__} stopped it. See the worker's log."
            self._end(Job.State.FAILED, message)
        finally:
            self._ended.set()
            heartbeat.join()

    def _work(self) -> Store:
        self._report(self._share, self._stage)
        if self._job.attempt > MAX_ATTEMPTS:
            raise Refusal(
                f"It was cut off {MAX_ATTEMPTS} times. Check the worker's memory and log, and "
                "the database's disk, then retry."
            )
        return work_for(self._job.kind)(self._job, self._report)

    def _report(self, share: float, stage: str) -> None:
        if self._should_stop:
            raise Stopped
        self._share, self._stage = share, stage
        if self._watch:
            self._watch(share, stage)

    @transaction.atomic
    def _finish(self, store: Store) -> None:
        if not self._wanted.update(state=Job.State.DONE, progress=1, finished_at=timezone.now()):
            raise Stopped
        Job.objects.filter(pk=self._job.pk).update(message=store())

    def _end(self, state: Job.State, message: str) -> None:
        self._held.update(state=state, message=message, finished_at=timezone.now())

    def _keep_lease(self) -> None:
        while not self._ended.wait(HEARTBEAT_SECONDS):
            try:
                self._should_stop = not self._wanted.update(
                    due_at=timezone.now() + LEASE, progress=self._share, message=self._stage
                )
            except db.Error:
                connection.close()  # The next beat connects anew.
        connection.close()
