"""What reviewers have decided, and the branches that they decide on."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from acquisition.models import Scenario
from alignment.models.versions import ScriptVersion


class Branch(models.Model):
    """A reviewer's independent pass over a version. Work on the shared script has no branch."""

    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="branches")
    reviewer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    reviewer_name = models.CharField(max_length=150)
    base = models.ForeignKey(ScriptVersion, models.CASCADE, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.reviewer_name}'s pass"

    def is_open_to(self, user: User) -> bool:
        return self.reviewer_id == user.pk and not self.finished_at


class Decision(models.Model):
    """One line of a scenario's history. Lines are only appended, and hold no step's text."""

    class Kind(models.TextChoices):
        EDIT = "edit"
        UNDO = "undo"
        REDO = "redo"
        ALIGN = "align"
        RESTORE = "restore"
        SAVE = "save"
        APPROVE = "approve"
        WITHDRAW = "withdraw"

    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="decisions")
    number = models.PositiveIntegerField(help_text="Counts through all branches of the scenario.")
    branch = models.ForeignKey(
        Branch, models.CASCADE, null=True, blank=True, related_name="decisions"
    )
    kind = models.CharField(max_length=10, choices=Kind)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    author_name = models.CharField(max_length=150, blank=True, help_text="Outlives the account.")
    created_at = models.DateTimeField(default=timezone.now)
    summary = models.TextField()
    target = models.PositiveIntegerField(
        null=True, blank=True, help_text="The decision that it undoes, redoes or goes back to."
    )
    version = models.ForeignKey(
        ScriptVersion, models.CASCADE, null=True, blank=True, related_name="decisions"
    )
    edit = models.JSONField(null=True, blank=True, help_text="As its author gave it.")
    statements = models.JSONField(default=list)
    reversal = models.JSONField(default=list)
    steps = models.JSONField(default=list, help_text="The steps that it touches.")
    ids = models.JSONField(default=list, help_text="The events and participants that it touches.")
    event_count = models.PositiveIntegerField(
        null=True, blank=True, help_text="After it, unless its version tells."
    )
    last_serial = models.PositiveIntegerField(help_text="The highest number in any id so far.")

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["scenario", "number"], name="one_decision_a_number")
        ]
        permissions = [("approve_script", "Can approve a script")]

    def __str__(self) -> str:
        return f"{self.author_name or 'Scriptloom'} {self.summary}"
