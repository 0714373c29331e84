"""A contributor's way through a campaign."""

from django.db import models
from django.utils import timezone

from acquisition.models.campaigns import Campaign, Wording, new_token
from acquisition.models.contributors import Contributor


class VisitState(models.TextChoices):
    WORKING = "working"
    FINISHED = "finished"
    FAILED = "failed", "Failed the attention checks"


class Visit(models.Model):
    """One contributor in one campaign, from their consent on."""

    class LeftOut(models.TextChoices):
        TEST = "test"
        WITHDRAWN = "withdrawn"
        REJECTED = "rejected"
        SCREENED_OUT = "screened_out", "Screened out"

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="visits", db_index=False)
    contributor = models.ForeignKey(Contributor, models.PROTECT, related_name="visits")
    person = models.CharField(
        max_length=32, help_text="A digest of their id. It outlives erasure, so nobody comes twice."
    )
    token = models.CharField(max_length=24, unique=True, default=new_token)
    study_id = models.CharField(max_length=100, blank=True)
    session_id = models.CharField(max_length=100, blank=True)
    wording = models.ForeignKey(
        Wording, models.PROTECT, related_name="+", db_index=False, help_text="As consented to."
    )
    state = models.CharField(max_length=10, choices=VisitState, default=VisitState.WORKING)
    erased = models.BooleanField(default=False)
    task_count = models.PositiveIntegerField()
    started_at = models.DateTimeField(default=timezone.now)
    answered_at = models.DateTimeField(
        default=timezone.now, help_text="When they last answered, or else consented."
    )
    platform_status = models.CharField(max_length=40, blank=True)
    marked_test = models.BooleanField(
        null=True, blank=True, help_text="An owner's word on whether it is a test, if any."
    )
    work_kept = models.BooleanField(
        default=False, help_text="An owner keeps the work, whatever the platform says."
    )
    left_out = models.CharField(
        max_length=12,
        choices=LeftOut,
        blank=True,
        help_text="Why its answers don't count. It follows from the three fields above.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "person"], name="one_visit_a_person")
        ]

    def __str__(self) -> str:
        return f"Visit {self.pk}"

    @property
    def shown_status(self) -> str:
        """ "Counts" if the person's work counts, and otherwise the reason why not."""
        if self.erased:
            return "Erased" if self.task_count else "Never started"
        return self.get_left_out_display() or "Counts"
