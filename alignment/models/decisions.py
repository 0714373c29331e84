"""A script's log: what reviewers have decided, their passes, and checkpoints of the sum."""

from collections.abc import Hashable
from typing import Any

from django.db import models

from acquisition.corpus.records import StepKey
from acquisition.models import Scenario
from alignment.models.versions import ScriptVersion
from loomcore.models.log import IndependentPass, LogLine


class Branch(IndependentPass):
    """A reviewer's independent pass over a version. Work on the shared script has no branch."""

    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="branches")
    base = models.ForeignKey(ScriptVersion, models.CASCADE, related_name="+")


class Decision(LogLine):
    """One line of a scenario's log. It names steps, and holds none of their text."""

    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="decisions")
    branch = models.ForeignKey(
        Branch, models.CASCADE, null=True, blank=True, related_name="decisions"
    )
    version = models.ForeignKey(
        ScriptVersion, models.CASCADE, null=True, blank=True, related_name="decisions"
    )
    edit = models.JSONField(null=True, blank=True, help_text="As its author gave it.")
    reversal = models.JSONField(default=list)
    steps = models.JSONField(default=list, help_text="The steps that it touches.")
    ids = models.JSONField(default=list, help_text="The events and participants that it touches.")
    event_count = models.PositiveIntegerField(
        null=True, blank=True, help_text="After it, unless its version tells."
    )
    last_serial = models.PositiveIntegerField(
        default=0, help_text="The highest number in any id so far. An undo or a redo has 0."
    )

    class Meta(LogLine.Meta):
        constraints = [
            models.UniqueConstraint(fields=["scenario", "number"], name="one_decision_a_number")
        ]
        permissions = [("approve_script", "Can approve a script")]

    @property
    def touched(self) -> set[Hashable]:
        return {*map(StepKey._make, self.steps), *self.ids}

    @property
    def inherited_fields(self) -> dict[str, Any]:
        return {"steps": self.steps, "ids": self.ids}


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
