"""The project's fine-tuned language model, and the scripts that it or a chat model drafted."""

from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from acquisition.corpus.cleaning import MAX_NAME_LENGTH
from acquisition.models import Contributor, Sequence


def generators_folder() -> Path:
    return Path(settings.MEDIA_ROOT, "generators")


class TrainedGenerator(models.Model):
    """The project's one generator. Backups leave out its large folder, which can be made again."""

    folder_name = models.CharField(max_length=40)
    base = models.CharField(max_length=MAX_NAME_LENGTH)
    scenarios = models.JSONField(help_text="The names of those that it learned from.")
    sequence_count = models.PositiveIntegerField()
    contributors = models.ManyToManyField(
        Contributor, blank=True, related_name="generators", help_text="Whose words it may hold."
    )
    trained_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.base

    @property
    def folder(self) -> Path:
        return generators_folder() / self.folder_name


class StoredDraft(models.Model):
    """A drafted script. It stands apart from the crowd's data, and its scenario need not exist."""

    scenario = models.CharField(max_length=MAX_NAME_LENGTH)
    name_key = models.TextField(unique=True)
    script = models.TextField(help_text="Its JSON file.")
    event_count = models.PositiveIntegerField()
    sequences = models.JSONField(help_text="The typical ones, each a list of steps.")
    knew_scenario = models.BooleanField(help_text="Whether the model learned from its sequences.")
    chat_model = models.TextField(
        default="", blank=True, help_text="Empty if the project's generator wrote it."
    )
    drafted_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name_key"]

    def __str__(self) -> str:
        return self.scenario


class DraftedSequence(models.Model):
    """Names the model behind a sequence that was included from a draft, and outlives the draft."""

    sequence = models.OneToOneField(Sequence, models.CASCADE, primary_key=True, related_name="+")
    model = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.model
