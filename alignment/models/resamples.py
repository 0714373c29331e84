"""The runs of induction on resamples, from which any state of the script gets its stability."""

from django.db import models

from acquisition.models import Scenario


class StoredResamples(models.Model):
    """It names steps and holds none of their text."""

    scenario = models.OneToOneField(Scenario, models.CASCADE, related_name="+")
    inputs = models.CharField(
        max_length=32, help_text="A digest of the sequences' ids and settings."
    )
    body = models.JSONField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"The resamples of {self.scenario}"
