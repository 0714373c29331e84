"""The predictors that were trained on the project."""

from django.db import models
from django.utils import timezone

from acquisition.models import Contributor


class TrainedPredictor(models.Model):
    """A stored predictor. It never changes: training its model again replaces row and file."""

    model = models.CharField(max_length=40, unique=True, help_text="Its name in the registry.")
    file = models.FileField(upload_to="predictors", help_text="No name is ever used twice.")
    size = models.PositiveBigIntegerField(help_text="Of the file, in bytes.")
    sources = models.JSONField(help_text="The kinds of data that it was asked to learn from.")
    counts = models.JSONField(help_text="How much it found in each source.")
    marks = models.JSONField(help_text="The state of each source then, to tell if it has changed.")
    contributors = models.ManyToManyField(
        Contributor, blank=True, related_name="predictors", help_text="Whose words it may hold."
    )
    trained_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.model

    @property
    def file_name(self) -> str:
        return f"{self.model}.safetensors"
