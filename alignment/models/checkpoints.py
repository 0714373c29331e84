"""Stored sums of a scenario's decisions, which save replaying them all for each request."""

from django.db import models

from acquisition.models import Scenario
from alignment.models.decisions import Branch


class Checkpoint(models.Model):
    """What the first decisions in force add up to. It can be deleted at any time, with no loss."""

    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="checkpoints")
    branch = models.ForeignKey(Branch, models.CASCADE, null=True, blank=True, related_name="+")
    key = models.CharField(max_length=64, help_text="A digest of which decisions it sums up.")
    script_key = models.CharField(
        max_length=64, blank=True, help_text="A digest of the script that its moves apply to."
    )
    body = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Checkpoint {self.key}"
