"""The tables of releases, of what they hold, and of the texts that were cleared for them."""

from django.core.validators import MaxValueValidator, RegexValidator
from django.db import models
from django.utils import timezone

from acquisition.corpus.cleaning import free_slug
from acquisition.models import Contributor, Scenario, Step, Story
from loomcore.messages.wording import counted

LICENCES = {
    "cc-by-4.0": "CC BY 4.0",
    "cc-by-sa-4.0": "CC BY-SA 4.0",
    "cc-by-nc-4.0": "CC BY-NC 4.0",
    "cc0-1.0": "CC0 1.0",
    "other": "Other, as the description says",
    "unknown": "Not stated",
}
"""The keys are the names that the Hugging Face hub uses."""

VERSION = RegexValidator(
    r"\A[A-Za-z0-9][A-Za-z0-9._-]*\Z", "Use letters, digits, . and -, as in 1.0."
)


class ReleaseState(models.TextChoices):
    DRAFT = "draft"
    BUILT = "built"
    WITHDRAWN = "withdrawn"


class Release(models.Model):
    """A frozen, citable export of some scenarios."""

    DETAILS = ("title", "authors", "licence", "description", "seed")

    version = models.CharField(max_length=40, unique=True, validators=[VERSION])
    title = models.CharField(max_length=200, default="Script knowledge")
    authors = models.CharField(
        max_length=1_000, blank=True, help_text='For the citation, with "and" between names.'
    )
    licence = models.CharField(max_length=20, choices=LICENCES.items(), default="unknown")
    description = models.TextField(
        blank=True, help_text="For the dataset card. Give credit here for any imported data."
    )
    scenarios = models.ManyToManyField(Scenario, blank=True, related_name="+")
    seed = models.PositiveIntegerField(
        default=0, validators=[MaxValueValidator(10**9)], help_text="Decides the splits."
    )
    variables = models.JSONField(
        default=list, db_default=[], blank=True, help_text="The names of those that it holds."
    )
    allows_rare = models.BooleanField(
        default=False, db_default=False, help_text="Whether it may hold values that few share."
    )
    date = models.DateField(default=timezone.localdate)

    state = models.CharField(max_length=10, choices=ReleaseState, default=ReleaseState.DRAFT)
    bundle = models.FileField(upload_to="releases", blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    counts = models.JSONField(default=dict, blank=True)
    contributors = models.ManyToManyField(Contributor, blank=True, related_name="releases")
    erasures = models.PositiveIntegerField(default=0, help_text="Tells a build that one happened.")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.title} {self.version}"

    @property
    def file_name(self) -> str:
        return f"{free_slug(self.title)}-{self.version}.zip"

    @property
    def summary(self) -> str:
        """The size in words, such as "1 scenario, 30 sequences, 240 steps"."""
        nouns = ("scenario", "sequence", "step", "story")
        return ", ".join(counted(self.counts[x], x) for x in nouns if self.counts.get(x))

    @property
    def why_withdrawn(self) -> str:
        """The reason to show. Erasure deletes the bundle, whereas an upgrade keeps it."""
        if self.bundle:
            return (
                "An upgrade replaced ids from files that could name people, which it may hold. "
                "Build it under a new version, and replace any copies that you published."
            )
        return "Someone in it asked to be erased. Remove any copies that you published."

    @property
    def storage_name(self) -> str:
        return f"releases/{self.version}.zip"


class Holdings(models.Model):
    """The texts in a built release. A release that an earlier version built has no such record."""

    release = models.OneToOneField(Release, models.CASCADE, primary_key=True)
    marks = models.TextField(help_text="A digest of each sequence and story, which outlives it.")

    class Meta:
        verbose_name_plural = "holdings"

    def __str__(self) -> str:
        return f"Holdings {self.pk}"


class Clearance(models.Model):
    """A decision that the e-mail address or phone number in a text may be released."""

    step = models.OneToOneField(Step, models.CASCADE, null=True, blank=True)
    story = models.OneToOneField(Story, models.CASCADE, null=True, blank=True)
    decided_by = models.CharField(max_length=150)
    decided_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Clearance {self.pk}"
