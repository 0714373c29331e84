"""The Celery worker: one job at a time, with a sweep beside it."""

import os
import socket
import sqlite3
import warnings
from contextlib import closing, suppress
from pathlib import Path

from celery.exceptions import SecurityWarning
from celery.signals import setup_logging, task_postrun
from django.conf import settings
from kombu.transport.sqlalchemy import Transport

from loomcore.jobs.queue import job_task, queue_name
from loomcore.jobs.workers import Sweeper


def run_worker(*, long: bool) -> None:
    name = f"scriptloom-{os.getpid()}@{socket.gethostname()}"
    # By default a job waits up to a second. As a transport option, the interval would reach
    # SQLAlchemy and raise TypeError.
    Transport.polling_interval = 0.1
    if settings.EMBEDDED_BROKER:
        task_postrun.connect(lambda **_: _drop_delivered(settings.EMBEDDED_BROKER), weak=False)
    # Containers run as root. The danger in that is pickled messages, and ours are JSON.
    warnings.simplefilter("ignore", SecurityWarning)
    setup_logging.connect(lambda **_: None, weak=False)  # Celery then leaves ours alone.
    worker = job_task().app.Worker(
        hostname=name,
        queues=[queue_name(long=long)],
        pool="solo",
        concurrency=1,
        # The event loop stops listening for good if Redis restarts during a job.
        use_eventloop=False,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        redirect_stdouts=False,
    )
    sweeper = Sweeper(name, long=long)
    sweeper.start()
    try:
        worker.start()
    finally:
        sweeper.stop()


def _drop_delivered(broker: Path) -> None:
    """Delete delivered messages, which kombu would keep for ever."""
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(broker)) as database, database:
        database.execute("DELETE FROM kombu_message WHERE NOT visible")
