import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from loomcore.jobs import attempts, kinds, queue, workers
from loomcore.jobs.attempts import run_job
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from tests.support.project import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def work(monkeypatch):
    """Jobs of the kind "test" call `work.during` and then add to `work.stored`."""

    def work(job, report):
        work.during(job, report)
        return lambda: work.stored.append(job.attempt) or "stored"

    work.stored, work.during = [], lambda job, report: None
    kind = kinds.JobKind("loomcore.jobs.kinds.work_under_test", "loomcore.add_job")
    monkeypatch.setitem(kinds._kinds, "test", kind)
    monkeypatch.setattr(kinds, "work_under_test", work, raising=False)
    monkeypatch.setattr(attempts, "HEARTBEAT_SECONDS", 0.02)
    return work


def submit(**options):
    return queue.submit("test", 1, "A test", **options)


def state(job):
    job.refresh_from_db()
    return job.state


def end_lease(job):
    Job.objects.filter(pk=job.pk).update(due_at=timezone.now())


def test_a_message_that_arrives_many_times_at_once_gives_one_result(work):
    job = submit()
    threads = [
        threading.Thread(target=lambda: (run_job(job.pk), connection.close())) for _ in range(6)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (state(job), work.stored) == ("done", [1])


def test_repeated_requests_become_one_job():
    first = submit(delay=timedelta(minutes=1))
    assert not run_job(first.pk)
    second = submit(arguments={"granularity": 2})
    assert (second.pk, second.arguments) == (first.pk, {"granularity": 2})
    assert second.due_at <= timezone.now()


def test_a_request_during_a_run_waits_for_it(work):
    claims = []
    work.during = lambda job, report: claims.append(run_job(submit().pk))
    run_job(submit().pk)
    assert claims == [False]
    assert list(Job.objects.values_list("state", flat=True)) == ["queued", "done"]


def test_a_worker_that_lost_its_lease_stores_nothing(work, monkeypatch):
    monkeypatch.setattr(attempts, "HEARTBEAT_SECONDS", 60)

    def be_overtaken(job, report):
        if job.attempt == 1:
            end_lease(job)
            assert run_job(job.pk)

    work.during = be_overtaken
    run_job((job := submit()).pk)
    assert (state(job), work.stored) == ("done", [2])


def test_progress_shows_and_a_running_job_can_be_cancelled(work):
    def run_until_stopped(job, report):
        report(0.5, "Halfway")
        wait_until(Job.objects.filter(progress=0.5, message="Halfway").exists)
        queue.cancel(job)
        wait_until(lambda: report(0.6, "Further"), seconds=10)

    work.during = run_until_stopped
    run_job((job := submit()).pk)
    assert (state(job), work.stored) == ("cancelled", [])


@pytest.mark.parametrize(
    ("error", "message"),
    [(Refusal("Add more."), "Add more."), (KeyError("private"), "An unexpected KeyError")],
)
def test_a_failure_is_readable_and_can_be_retried(work, error, message):
    def fail(job, report):
        raise error

    work.during = fail
    run_job((job := submit()).pk)
    assert state(job) == "failed"
    assert job.message.startswith(message)
    work.during = lambda job, report: None
    run_job(queue.retry(job).pk)
    assert work.stored == [1]


def test_a_job_that_keeps_killing_workers_is_given_up(work):
    job = submit()
    Job.objects.update(state="running", attempt=attempts.MAX_ATTEMPTS)
    run_job(job.pk)
    assert (state(job), work.stored) == ("failed", [])


def test_a_job_outlives_a_broker_that_is_down(monkeypatch):
    with monkeypatch.context() as broker_down:
        broker_down.setattr(queue.job_task(), "apply_async", lambda *_, **__: 1 / 0)
        job = submit()
    assert (state(job), job.sent_at) == ("queued", None)
    workers.sweep()
    assert Job.objects.get().sent_at
