"""Scoring against a frozen norm: the pinned version, placements, and reviewers' corrections.

They name steps and events, and hold none of their text.
"""

from django.conf import settings
from django.db import models
from django.utils import timezone

from acquisition.models import Scenario, Sequence, Step
from alignment.models.versions import ScriptVersion


class Scoring(models.Model):
    """A scenario's norm, and the other scenario whose sequences are scored against it."""

    scenario = models.OneToOneField(Scenario, models.CASCADE, related_name="scoring")
    version = models.ForeignKey(ScriptVersion, models.CASCADE, related_name="+")
    people = models.OneToOneField(Scenario, models.CASCADE, related_name="scored_in")
    pinned_at = models.DateTimeField(default=timezone.now)
    norm_key = models.CharField(
        max_length=64, blank=True, help_text="A digest of the norm that the placements go by."
    )
    reference = models.JSONField(
        default=list, help_text="Each of the norm's own sequences: its id, and its measures."
    )

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"The scoring of {self.people}"


class StoredPlacements(models.Model):
    """Where the method put one sequence's steps. It can be made anew at any time."""

    scoring = models.ForeignKey(Scoring, models.CASCADE, related_name="placed")
    sequence = models.OneToOneField(Sequence, models.CASCADE, related_name="+")
    placements = models.JSONField()
    in_norm = models.TextField(blank=True, help_text="Its id in the norm, if it is the norm's own.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"The placements of {self.sequence}"


class PlacementCorrection(models.Model):
    """A reviewer's placement of a step. Rows are only appended, and a step's latest holds."""

    scoring = models.ForeignKey(Scoring, models.CASCADE, related_name="corrections")
    step = models.ForeignKey(Step, models.CASCADE, related_name="+")
    event = models.TextField(blank=True)
    also = models.TextField(blank=True)
    is_intrusion = models.BooleanField(default=False)
    takes_back = models.BooleanField(default=False, help_text="The method's placement holds again.")
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    author_name = models.CharField(max_length=150, blank=True, help_text="Outlives the account.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"Correction {self.pk}"
