"""The Celery app and its one task."""

from celery import Celery

app = Celery("scriptloom")
app.config_from_object("django.conf:settings", namespace="CELERY")


@app.task(name="run_job")
def run_job_task(job_id: int) -> None:
    """Run a job. Its message may come twice or never, so the job's row decides."""
    from loomcore.jobs.attempts import run_job

    run_job(job_id)
