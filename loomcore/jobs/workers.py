"""What every worker does beside its jobs: show that it lives, resend lost jobs, and tidy up."""

import logging
import threading
from datetime import timedelta
from time import monotonic

from django.db import Error, connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from loomcore.jobs.attempts import claimable
from loomcore.jobs.kinds import is_long
from loomcore.jobs.queue import send
from loomcore.models import Job, Worker
from loomcore.storage.scratch import remove_abandoned

SWEEP_SECONDS = 0.5
PRESENCE_SECONDS = 3
SILENCE_BEFORE_GONE = timedelta(seconds=10)
RESEND_AFTER = timedelta(seconds=15)

logger = logging.getLogger(__name__)


def sweep() -> None:
    """Send the delayed jobs that are due, and those whose message or worker was lost."""
    overdue = Q(sent_at=None) | Q(sent_at__lt=timezone.now() - RESEND_AFTER)
    for job_id, kind in claimable().filter(overdue).order_by("id").values_list("id", "kind"):
        send(job_id, kind)


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=timezone.now() - SILENCE_BEFORE_GONE)


def any_worker_alive(kind: str = "") -> bool:
    """Say whether a worker lives for this kind of job, or with no kind for short jobs."""
    return live_workers().filter(takes_long_jobs=is_long(kind)).exists()


class Sweeper(threading.Thread):
    """The thread beside a worker that shows its signs of life and sweeps."""

    def __init__(self, worker_name: str, *, long: bool) -> None:
        super().__init__(name=worker_name, daemon=True)
        self._long = long
        self._stopping = threading.Event()

    def run(self) -> None:
        next_sign_of_life = 0.0
        while not self._stopping.is_set():
            try:
                if monotonic() >= next_sign_of_life:
                    Worker(self.name, timezone.now(), self._long).save()
                    next_sign_of_life = monotonic() + PRESENCE_SECONDS
                    remove_abandoned()
                sweep()
            except Error as error:
                logger.warning("The sweep can't reach the database (%s).", type(error).__name__)
                connection.close()
            self._stopping.wait(SWEEP_SECONDS)
        connection.close()

    def stop(self) -> None:
        self._stopping.set()
        self.join()
        gone = Q(name=self.name) | Q(seen_at__lt=timezone.now() - SILENCE_BEFORE_GONE)
        Worker.objects.filter(gone).delete()
        # Messages that this worker had fetched go with it.
        Job.objects.filter(state=Job.State.QUEUED).update(sent_at=None)
