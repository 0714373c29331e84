"""The list of jobs, and the live status that other pages embed."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_POST

from loomcore.admin.pages import ReadOnlyAdmin, admin_page, go_back, refusals_as_messages, user_of
from loomcore.jobs import queue
from loomcore.jobs.kinds import is_long, may_start
from loomcore.jobs.workers import any_worker_alive
from loomcore.models import Job

STATUS_TEMPLATE = "loomcore/job_status.html"


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display_links = None
    list_filter = ["state"]
    when_empty = "Aligning, mapping, training and building a release each run as a job."
    search_fields = ["title"]
    fields = ["title", "state", "message", "attempt", "created_at", "finished_at"]

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        def status(job: Job) -> str:
            return job_status(request, job)

        return ["title", status, "created_at", "finished_at"]


def job_status(request: HttpRequest, job: Job) -> str:
    """Render a job's state and buttons, which keep themselves up to date while it is active."""
    return render_to_string(STATUS_TEMPLATE, {"job": job}, request)


def job_to_change(user: User, job_id: int) -> Job:
    """Return a job to cancel or retry, if this user may start such a job."""
    job = get_object_or_404(Job, pk=job_id)
    if not may_start(user, job.kind):
        raise PermissionDenied
    return job


@admin_page("loomcore.view_job")
def live_status(request: HttpRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id)
    lacks_worker = job.is_active and not any_worker_alive(job.kind)
    context = {"job": job, "lacks_worker": lacks_worker, "is_long": is_long(job.kind)}
    response = render(request, STATUS_TEMPLATE, context)
    if not job.is_active:
        response["HX-Trigger"] = "job-ended"
    return response


@admin_page("loomcore.view_job")
@require_POST
def cancel(request: HttpRequest, job_id: int) -> HttpResponse:
    queue.cancel(job_to_change(user_of(request), job_id))
    return go_back(request, reverse("admin:loomcore_job_changelist"))


@admin_page("loomcore.view_job")
@require_POST
def retry(request: HttpRequest, job_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        queue.retry(job_to_change(user_of(request), job_id))
    return go_back(request, reverse("admin:loomcore_job_changelist"))
