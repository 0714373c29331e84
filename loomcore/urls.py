"""The addresses of a job's live status and buttons, and of a run with a chat model."""

from django.urls import path

from loomcore.admin import chat_page, jobs

urlpatterns = [
    path("admin/jobs/<int:job_id>/", jobs.live_status, name="job-status"),
    path("admin/jobs/<int:job_id>/cancel/", jobs.cancel, name="job-cancel"),
    path("admin/jobs/<int:job_id>/retry/", jobs.retry, name="job-retry"),
    path("admin/chat/<int:run_id>/", chat_page.run_page, name="chat-run"),
    path("admin/chat/<int:run_id>/send/", chat_page.send, name="chat-send"),
    path("admin/chat/<int:run_id>/paste/", chat_page.paste, name="chat-paste"),
    path("admin/chat/<int:run_id>/anew/", chat_page.anew, name="chat-anew"),
    path("admin/chat/<int:run_id>/discard/", chat_page.discard, name="chat-discard"),
]
