"""The stored scripts of a scenario."""

from django.db import models
from django.utils import timezone

from acquisition.models import Scenario


class ScriptVersion(models.Model):
    """A stored script, which never changes. It names its steps and holds none of their text."""

    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    scenario_revision = models.PositiveIntegerField()
    decision_number = models.PositiveIntegerField(
        default=0, help_text="It obeys the shared decisions that were in force at this one."
    )
    lineage = models.JSONField(
        default=dict, help_text="The merges and splits since the version before."
    )
    provenance = models.JSONField()
    event_count = models.PositiveIntegerField()
    body = models.JSONField()

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["scenario", "number"], name="one_version_a_number")
        ]

    def __str__(self) -> str:
        return f"Version {self.number}"
