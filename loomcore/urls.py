"""The addresses of a job's live status and of its buttons."""

from django.urls import path

from loomcore.admin import jobs

urlpatterns = [
    path("admin/jobs/<int:job_id>/", jobs.live_status, name="job-status"),
    path("admin/jobs/<int:job_id>/cancel/", jobs.cancel, name="job-cancel"),
    path("admin/jobs/<int:job_id>/retry/", jobs.retry, name="job-retry"),
]
