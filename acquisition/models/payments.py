"""The ledger: each reward and bonus, and the files that list them."""

from django.db import models
from django.utils import timezone

from acquisition.models.campaigns import Campaign
from acquisition.models.visits import Visit


class Payout(models.Model):
    """One approval file or bonus file."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="payouts")
    platform = models.CharField(max_length=20)
    is_bonus = models.BooleanField()
    currency = models.CharField(
        max_length=3, blank=True, help_text="For its name, if the ledger has several."
    )
    created_at = models.DateTimeField(default=timezone.now)
    downloads = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{'Bonus' if self.is_bonus else 'Approval'} file {self.pk}"

    @property
    def file_name(self) -> str:
        kind, suffix = ("bonuses", "csv") if self.is_bonus else ("approvals", "txt")
        currency = f"-{self.currency}" if self.currency else ""
        return f"{self.platform}-{kind}-{self.pk}{currency}.{suffix}"


class PaymentState(models.TextChoices):
    DUE = "due"
    WITHHELD = "withheld"
    FILED = "filed", "In a file"
    SENT = "sent", "Sent to the platform"
    PAID = "paid"
    CANCELLED = "cancelled"


class Payment(models.Model):
    """A reward or a bonus. Only a due one can be filed or sent, so none is paid in two ways."""

    visit = models.ForeignKey(Visit, models.PROTECT, related_name="payments", db_index=False)
    bonus = models.CharField(
        max_length=100, blank=True, help_text="Its name. Empty for the reward."
    )
    amount = models.DecimalField(max_digits=6, decimal_places=2)
    currency = models.CharField(max_length=3)
    state = models.CharField(max_length=10, choices=PaymentState, default=PaymentState.DUE)
    was_withheld = models.BooleanField(
        default=False, help_text="Before it was cancelled, so that it can go back to that."
    )
    owed_anyway = models.BooleanField(
        default=False, help_text="An owner pays it, though the platform pays no reward."
    )
    adjusted_to = models.DecimalField(
        max_digits=6,
        decimal_places=2,
        default=0,
        help_text="The reward on Prolific after an adjustment, which its API may not report.",
    )
    payout = models.ForeignKey(
        Payout, models.PROTECT, null=True, blank=True, related_name="payments"
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["visit", "bonus"], name="paid_once")]

    def __str__(self) -> str:
        return f"Payment {self.pk}"
