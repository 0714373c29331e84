"""Jobs that wait during an upgrade. Their names and arguments are as released versions wrote them.

Add to them, and never change them.
"""

import pytest

from acquisition.models import Campaign
from loomcore.jobs.kinds import is_long, work_for
from loomcore.jobs.queue import job_task, queue_name
from loomcore.models import Job
from scriptloom.models import Release
from tests.generation.tiny_model import write_tiny_model
from tests.support.data import SAMPLE, collect, run_jobs, store, store_sample

STORIES = b"".join(SAMPLE.with_name("stories.jsonl").read_bytes().splitlines(True)[:2])


def run(kind, subject, **arguments):
    job = Job.objects.create(kind=kind, subject=subject, title=kind, arguments=arguments)
    job_task()(job.pk)
    job.refresh_from_db()
    assert job.state == "done", f"{kind}: {job.message}"
    return job.message


def test_waiting_messages_still_name_the_task_and_its_queues():
    assert job_task().name == "run_job"
    assert [queue_name(long=long) for long in (False, True)] == ["scriptloom", "scriptloom-long"]
    assert all(map(is_long, ["train-predictor", "fine-tune", "draft"]))
    assert callable(work_for("poll-prolific"))


def test_waiting_jobs_are_run(transactional_db):
    tea = store_sample()
    collect(["boil water", "add tea", "drink it"])
    store(STORIES, "stories.jsonl", scenario=tea.name)
    Job.objects.all().delete()
    run("check-answers", Campaign.objects.get().pk)
    run("align", tea.pk, method="default", granularity=1.2)
    assert tea.versions.get().provenance["granularity"] == 1.2
    run_jobs()
    run("place-stories", "unassigned")
    run("map-stories", tea.pk, again=True)
    run("train-predictor", "bigram", sources=["stories", "mapped", "sequences"], seed=0)
    (release := Release.objects.create(version="1.0")).scenarios.add(tea)
    assert "31 sequences" in run("release", release.pk)
    run("forget-vectors", f"{tea.pk}:1")
    run("finish-erasure", 1)


@pytest.mark.neural
def test_waiting_jobs_of_the_generator_are_run(transactional_db, tmp_path):
    store(SAMPLE.read_bytes())
    base = str(write_tiny_model(tmp_path / "tiny"))
    training = {"base": base, "form": "sequence", "epochs": 4, "learning_rate": 0.01, "seed": 0}
    run("fine-tune", "project", training=training, leave_out=[])
    run("draft", "0" * 32, scenario="making tea", count=1, samples=10, seed=0)
