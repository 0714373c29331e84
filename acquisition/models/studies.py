"""A campaign's study on Prolific, its submissions, and each attempt to spend money there."""

from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone

from acquisition.models.campaigns import Campaign
from acquisition.models.payments import Payment, PaymentState
from acquisition.models.visits import Visit
from acquisition.prolific import statuses
from acquisition.prolific.rules import APPROVES_ITSELF_AFTER, StudyStatus

POLL = "poll-prolific"
"""The kind of job that checks a study. It is here, as its service is slow to import."""


class ProlificStudy(models.Model):
    """The study as Prolific last described it."""

    RECRUITING = (StudyStatus.SCHEDULED, StudyStatus.PUBLISHING, StudyStatus.ACTIVE)
    LIVE = (*RECRUITING, StudyStatus.PAUSED)

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="prolific_study")
    prolific_id = models.CharField(
        max_length=100, blank=True, help_text="Empty until Prolific is known to have the draft."
    )
    requested_at = models.DateTimeField(default=timezone.now)
    name = models.TextField(blank=True)
    status = models.CharField(max_length=40, default=StudyStatus.UNPUBLISHED.value)
    link = models.TextField(blank=True)
    signed_link = models.BooleanField(default=False)
    codes = models.JSONField(default=dict, help_text="The type of each completion code.")
    places = models.PositiveIntegerField(default=0)
    minutes = models.PositiveIntegerField(default=0)
    reward = models.DecimalField(max_digits=12, decimal_places=2, default=0)
    currency = models.CharField(max_length=3, blank=True)
    cost = models.DecimalField(
        max_digits=12, decimal_places=2, default=0, help_text="Of all places, with fees and tax."
    )
    bonuses = models.DecimalField(
        max_digits=12,
        decimal_places=2,
        default=0,
        help_text="Prolific's sum of all bonuses, when each person's were last read.",
    )
    closes_campaign = models.BooleanField(
        default=False, help_text="It was stopped, and the campaign waits for its last people."
    )
    checked_at = models.DateTimeField(null=True, blank=True)
    problem = models.TextField(blank=True, help_text="Why the last check failed.")

    def __str__(self) -> str:
        return self.name

    @property
    def is_draft(self) -> bool:
        return self.status == StudyStatus.UNPUBLISHED

    @property
    def is_live(self) -> bool:
        return self.status in self.LIVE

    @property
    def unsettled(self) -> models.QuerySet["Spending"]:
        return self.spendings.filter(state__in=Spending.UNSETTLED)

    @property
    def shown_status(self) -> str:
        return "Draft" if self.is_draft else self.status.capitalize()

    @property
    def address(self) -> str:
        return f"https://app.prolific.com/researcher/workspaces/studies/{self.prolific_id}"


class ProlificSubmission(models.Model):
    """One person's place in a study.

    It holds no participant's id: some never consented, and erasure has one place less to go.
    """

    study = models.ForeignKey(ProlificStudy, models.CASCADE, "submissions", db_index=False)
    key = models.CharField(max_length=32, help_text="A digest of its id.")
    visit = models.ForeignKey(Visit, models.SET_NULL, "+", null=True, blank=True)
    reference = models.CharField(
        max_length=100, blank=True, help_text="Its id, while it awaits review and has no visit."
    )
    status = models.CharField(max_length=40)
    code_type = models.CharField(max_length=40, blank=True, help_text="Of the code they entered.")
    completed_at = models.DateTimeField(null=True, blank=True)
    return_requested = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "key"], name="one_row_a_submission")
        ]

    def __str__(self) -> str:
        if self.visit:
            return self.visit.contributor.shown_name
        return self.reference or "Someone who never started here"

    @property
    def awaits_review(self) -> bool:
        return self.status == statuses.AWAITING

    @property
    def deadline(self) -> datetime | None:
        """When Prolific will approve the submission by itself."""
        if self.awaits_review and self.completed_at:
            return self.completed_at + APPROVES_ITSELF_AFTER
        return None

    @property
    def days_left(self) -> int:
        return max((self.deadline - timezone.now()).days, 0) if self.deadline else 0


class SpendingState(models.TextChoices):
    UNKNOWN = "unknown", "Result unknown"
    ACCEPTED = "accepted", "Under way"
    DONE = "done"
    PARTLY = "partly", "Partly done"
    FAILED = "failed", "Not done"


class SpendingKind(models.TextChoices):
    PUBLISHING = "publishing"
    PLACES = "places", "More places"
    APPROVAL = "approval"
    BONUSES = "bonuses"


class Spending(models.Model):
    """One call that spends money. It is committed before the call, as one of unknown result."""

    UNSETTLED = (SpendingState.UNKNOWN, SpendingState.ACCEPTED)
    SHOWS_WITHIN = timedelta(minutes=15)
    """How long a payment may take to show. Prolific says "the following minutes"."""

    study = models.ForeignKey(ProlificStudy, models.CASCADE, related_name="spendings")
    kind = models.CharField(max_length=12, choices=SpendingKind)
    state = models.CharField(max_length=10, choices=SpendingState, default=SpendingState.UNKNOWN)
    people = models.PositiveIntegerField()
    total = models.DecimalField(max_digits=12, decimal_places=2, help_text="With fees and tax.")
    payments = models.ManyToManyField(Payment, related_name="+")
    goal = models.JSONField(help_text="What Prolific's record shows once it is done.")
    created_at = models.DateTimeField(default=timezone.now)
    confirmed_by = models.CharField(max_length=150)
    settled_by = models.CharField(
        max_length=150, blank=True, help_text="Who said what became of it, if not Prolific."
    )

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Attempt {self.pk}"

    @property
    def shown_total(self) -> str:
        return f"{self.total:,.2f} {self.study.currency}"

    @property
    def examples(self) -> str:
        """A few of the people whose payment doesn't show yet, to look up on Prolific."""
        waiting = self.payments.filter(state=PaymentState.SENT)
        payments = waiting.select_related("visit__contributor").order_by("id")[:3]
        return ", ".join(dict.fromkeys(one.visit.contributor.shown_name for one in payments))

    @property
    def is_settled(self) -> bool:
        return self.state not in self.UNSETTLED

    @property
    def shows_by(self) -> datetime:
        return self.created_at + self.SHOWS_WITHIN
