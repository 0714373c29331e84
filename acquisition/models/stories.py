"""The stories in which mentions are found."""

from django.db import models
from django.utils import timezone

from acquisition.corpus.cleaning import MAX_NAME_LENGTH
from acquisition.models.sequences import Scenario


class StoryOrigin(models.TextChoices):
    IMPORT = "import", "Imported"
    CAMPAIGN = "campaign", "Campaign"


class Story(models.Model):
    scenario = models.ForeignKey(
        Scenario,
        models.CASCADE,
        related_name="stories",
        null=True,
        blank=True,
        help_text="Empty until a person or the mapper picks it.",
    )
    key = models.CharField("id", max_length=MAX_NAME_LENGTH, unique=True)
    source_id = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    writer_digests = models.TextField(
        default="", blank=True, help_text="Of the ids that its file gave its writer, for erasure."
    )
    digest = models.CharField(max_length=32, help_text="Of its text, to recognise it in a file.")
    text = models.TextField(help_text="Empty once its writer has been erased.")
    origin = models.CharField(max_length=10, choices=StoryOrigin)
    included = models.BooleanField(
        default=True, help_text="Mapping and exports hold only included stories."
    )
    created_at = models.DateTimeField("added", default=timezone.now)

    class Meta:
        verbose_name_plural = "stories"

    def __str__(self) -> str:
        return f"Story {self.key}"
