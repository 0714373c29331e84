"""The columns that the log of a script and the log of a story have in common."""

from collections.abc import Hashable, Set
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone


class IndependentPass(models.Model):
    """A branch of a log, on which one reviewer works without seeing anyone else's edits."""

    reviewer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    reviewer_name = models.CharField(max_length=150)
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.reviewer_name}'s pass"

    def is_open_to(self, user: User) -> bool:
        return self.reviewer_id == user.pk and not self.finished_at


class LogLine(models.Model):
    """One line of a log. Lines are only appended, so an undo is a line too.

    A subclass adds its subject, and a `branch`: the line's pass, or None for shared work.
    """

    class Kind(models.TextChoices):
        EDIT = "edit"
        UNDO = "undo"
        REDO = "redo"
        ALIGN = "align"
        RESTORE = "restore"
        SAVE = "save"
        APPROVE = "approve"
        WITHDRAW = "withdraw"

    number = models.PositiveIntegerField(help_text="Counts through all branches of its subject.")
    kind = models.CharField(max_length=10, choices=Kind)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    author_name = models.CharField(max_length=150, blank=True, help_text="Outlives the account.")
    created_at = models.DateTimeField(default=timezone.now)
    summary = models.TextField()
    target = models.PositiveIntegerField(
        null=True, blank=True, help_text="The line that it undoes, redoes or goes back to."
    )
    statements = models.JSONField(default=list)
    author_id: int | None
    branch_id: int | None

    class Meta:
        abstract = True
        ordering = ["number"]

    def __str__(self) -> str:
        return f"{self.author_name or 'Scriptloom'} {self.summary}"

    @property
    def touched(self) -> Set[Hashable]:
        """What the line names or changes. Two people's lines conflict where these overlap."""
        raise NotImplementedError

    @property
    def inherited_fields(self) -> dict[str, Any]:
        """The columns that an undo or a redo of this line copies from it."""
        raise NotImplementedError
