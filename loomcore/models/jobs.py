"""The tables of jobs and of the workers that run them."""

from django.db import models
from django.db.models import Q
from django.utils import timezone


class Job(models.Model):
    """A piece of background work, from its request to its outcome."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=40)
    subject = models.CharField(max_length=40, help_text="The id of what the job works on.")
    title = models.TextField()
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True, help_text="The stage, the outcome or the failure.")
    cancel_requested = models.BooleanField(default=False)
    attempt = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField("created", default=timezone.now)
    due_at = models.DateTimeField(
        default=timezone.now,
        help_text="When a worker may claim it. For a running job, the end of its lease.",
    )
    sent_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField("finished", null=True, blank=True)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["kind", "subject"])]
        constraints = [
            # One waiting job absorbs repeated requests. One running job keeps results in order.
            models.UniqueConstraint(
                fields=["kind", "subject", "state"],
                condition=Q(state__in=["queued", "running"]),
                name="one_queued_and_one_running_job_a_subject",
            )
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def can_retry(self) -> bool:
        return self.state in (self.State.FAILED, self.State.CANCELLED)


class Worker(models.Model):
    """A worker's latest sign of life."""

    name = models.CharField(max_length=300, primary_key=True)
    seen_at = models.DateTimeField()
    takes_long_jobs = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name
