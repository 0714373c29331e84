"""The runs of induction on resamples, from which any state of the script gets its stability."""

from django.db import models

from acquisition.models import Scenario


class StoredResamples(models.Model):
    """It names steps and holds none of their text."""

    scenario = models.OneToOneField(Scenario, models.CASCADE, related_name="+")
    scenario_revision = models.PositiveIntegerField()
    settings = models.JSONField(help_text="The method, granularity and language of the runs.")
    body = models.JSONField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"The resamples of revision {self.scenario_revision}"
