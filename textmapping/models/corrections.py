"""The tables that hold what reviewers have said about stories."""

from collections.abc import Hashable
from typing import Any

from django.db import models
from django.utils import timezone

from acquisition.models import Scenario, Story
from alignment.models import ScriptVersion
from loomcore.models.log import IndependentPass, LogLine


class StoryBranch(IndependentPass):
    """A reviewer's independent pass over a story. It only measures agreement."""

    story = models.ForeignKey(Story, models.CASCADE, related_name="branches")
    scenario = models.ForeignKey(Scenario, models.CASCADE, null=True, blank=True, related_name="+")
    version = models.ForeignKey(
        ScriptVersion, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    suggestions = models.JSONField(
        default=dict, help_text="The story's unaided mapping to that version, as the pass began."
    )
    imported_types = models.JSONField(
        default=dict, help_text="The names in other stories' InScript files, which it may use too."
    )
    is_blind = models.BooleanField(
        default=True, help_text="False if it began with suggestions that had learned from people."
    )


class Correction(LogLine):
    """One line of a story's log. It names spans, so that it outlives the story's mapping."""

    story = models.ForeignKey(Story, models.CASCADE, related_name="corrections")
    scenario = models.ForeignKey(
        Scenario,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="Whose events it names. It is in force while the story belongs there.",
    )
    branch = models.ForeignKey(
        StoryBranch, models.CASCADE, null=True, blank=True, related_name="corrections"
    )
    action = models.CharField(max_length=20, blank=True, help_text="Which edit it was.")

    class Meta(LogLine.Meta):
        constraints = [
            models.UniqueConstraint(fields=["story", "number"], name="one_correction_a_number")
        ]

    @property
    def touched(self) -> set[Hashable]:
        """The offsets of the characters that it speaks of."""
        spans = (said.get(key) for said in self.statements for key in ("span", "was", "to"))
        return {offset for span in spans if span for offset in range(*span)}

    @property
    def inherited_fields(self) -> dict[str, Any]:
        return {"scenario_id": self.scenario_id}


class Paraphrase(models.Model):
    """A reviewer's verdict on a wording that stories use and the script lacks."""

    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="paraphrases")
    story = models.ForeignKey(
        Story, models.CASCADE, related_name="+", help_text="It goes when this story is erased."
    )
    wording = models.TextField()
    event = models.TextField(blank=True, help_text="Its event's id. Empty if it was dismissed.")
    author_name = models.CharField(max_length=150)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.wording
