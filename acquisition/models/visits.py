"""A contributor's way through a campaign: their visit, and each of its tasks with its answer."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from acquisition.corpus.cleaning import MAX_NAME_LENGTH
from acquisition.models.campaigns import Campaign, Item, Wording, new_token
from acquisition.models.contributors import Contributor
from acquisition.models.sequences import Link, Sequence, Story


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
    variables = models.JSONField(
        default=dict,
        db_default={},
        blank=True,
        help_text="From the link and the questions. Each text takes a copy, and the end clears it.",
    )
    has_questions = models.BooleanField(
        default=False, db_default=False, help_text="Whether the campaign's questions still wait."
    )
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
    def is_working(self) -> bool:
        return self.state == VisitState.WORKING and not self.erased

    @property
    def shown_status(self) -> str:
        """Whether the person's work counts, or else the reason why not."""
        if self.erased:
            return "Erased" if self.task_count else "Never started"
        return self.get_left_out_display() or "Counts"


class PlaceState(models.TextChoices):
    NONE = "none"
    HELD = "held"
    FILLED = "filled"
    SURPLUS = "surplus"


class Assignment(models.Model):
    """A contributor's hold on one item, and then their answer to it."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="assignments")
    visit = models.ForeignKey(Visit, models.CASCADE, related_name="assignments", db_index=False)
    number = models.PositiveIntegerField()
    item = models.ForeignKey(Item, models.PROTECT, related_name="assignments")
    place = models.CharField(max_length=10, choices=PlaceState)
    held_until = models.DateTimeField(null=True, blank=True)
    question = models.TextField(help_text="As shown. The rest of the wording is the visit's.")
    attention_word = models.CharField(max_length=20, blank=True)
    draft = models.JSONField(default=dict)
    replaced_token = models.CharField(
        max_length=24, blank=True, help_text="The visit's token before a second session took over."
    )
    replaced_draft = models.JSONField(default=dict, help_text="Only that token shows it.")

    answered_at = models.DateTimeField(null=True, blank=True)
    seconds = models.FloatField(default=0)
    pasted = models.PositiveIntegerField(default=0, help_text="Characters, as the browser counted.")
    key_presses = models.PositiveIntegerField(
        null=True, blank=True, help_text="Empty where no browser counted them."
    )
    failed_check = models.BooleanField(default=False)
    label = models.CharField(max_length=MAX_NAME_LENGTH, blank=True, help_text="What they chose.")
    sequence = models.OneToOneField(Sequence, models.SET_NULL, null=True, blank=True)
    story = models.OneToOneField(Story, models.SET_NULL, null=True, blank=True)
    link = models.OneToOneField(Link, models.SET_NULL, null=True, blank=True)

    included = models.BooleanField(default=True)
    reviewed = models.BooleanField(default=False)
    flags = models.JSONField(default=list)
    suspicion = models.FloatField(null=True, blank=True, help_text="Empty until it is checked.")

    class Meta:
        indexes = [
            models.Index(
                fields=["campaign", "held_until"],
                condition=Q(held_until__isnull=False),
                name="running_holds",
            )
        ]
        constraints = [
            models.UniqueConstraint(fields=["visit", "number"], name="one_assignment_a_number")
        ]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"
