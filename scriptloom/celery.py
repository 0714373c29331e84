"""The Celery app."""

from celery import Celery

app = Celery("scriptloom", include=["loomcore.jobs.attempts"])
app.config_from_object("django.conf:settings", namespace="CELERY")
