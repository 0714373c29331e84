"""The API calls for listing, cancelling and retrying jobs."""

from datetime import datetime

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Schema

from loomcore.admin.jobs import job_to_change
from loomcore.jobs import queue
from loomcore.models import Job
from scriptloom.api.access import Id, Needs, caller, paged

router = Router(auth=Needs("loomcore.view_job"))


class JobOut(Schema):
    id: int
    kind: str
    title: str
    state: Job.State
    progress: float
    message: str
    created_at: datetime
    finished_at: datetime | None


@router.get("/jobs", response=list[JobOut])
@paged
def list_jobs(request: HttpRequest, state: Job.State | None = None) -> QuerySet[Job]:
    """The newest come first."""
    return Job.objects.filter(state=state) if state else Job.objects.all()


@router.get("/jobs/{job_id}", response=JobOut)
def get_job(request: HttpRequest, job_id: Id) -> Job:
    return get_object_or_404(Job, pk=job_id)


@router.post("/jobs/{job_id}/cancel", response=JobOut)
def cancel_job(request: HttpRequest, job_id: Id) -> Job:
    """Needs the role that starts this kind of job."""
    queue.cancel(job_to_change(caller(request), job_id))
    return Job.objects.get(pk=job_id)


@router.post("/jobs/{job_id}/retry", response=JobOut)
def retry_job(request: HttpRequest, job_id: Id) -> Job:
    """Answers with a new job, if this one failed or was cancelled and your role may start it."""
    return queue.retry(job_to_change(caller(request), job_id))
