"""The ledger."""

from django.db import models
from django.utils import timezone

from acquisition.models.campaigns import Campaign
from acquisition.models.visits import Visit


class Payout(models.Model):
    """One approval file or bonus file."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="payouts")
    platform = models.CharField(max_length=20)
    is_bonus = models.BooleanField()
    created_at = models.DateTimeField(default=timezone.now)
    downloads = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{'Bonus' if self.is_bonus else 'Approval'} file {self.pk}"

    @property
    def file_name(self) -> str:
        kind, suffix = ("bonuses", "csv") if self.is_bonus else ("approvals", "txt")
        return f"{self.platform}-{kind}-{self.pk}.{suffix}"


class Payment(models.Model):
    class State(models.TextChoices):
        DUE = "due"
        WITHHELD = "withheld"
        FILED = "filed", "In a file"
        PAID = "paid"

    visit = models.ForeignKey(Visit, models.PROTECT, related_name="payments", db_index=False)
    bonus = models.CharField(
        max_length=100, blank=True, help_text="Its name. Empty for the reward."
    )
    amount = models.DecimalField(max_digits=6, decimal_places=2)
    currency = models.CharField(max_length=3)
    state = models.CharField(max_length=10, choices=State, default=State.DUE)
    payout = models.ForeignKey(
        Payout, models.PROTECT, null=True, blank=True, related_name="payments"
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["visit", "bonus"], name="paid_once")]

    def __str__(self) -> str:
        return f"Payment {self.pk}"
