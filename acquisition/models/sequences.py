"""Scenarios, with their sequences, steps and stories, and the links that people made."""

from django.db import models
from django.utils import timezone

from acquisition.corpus.cleaning import MAX_NAME_LENGTH
from acquisition.corpus.language_tags import MAX_TAG_LENGTH
from acquisition.models.contributors import Contributor


class LanguageSource(models.TextChoices):
    CHOSEN = "chosen", "chosen"
    CAMPAIGN = "campaign", "set by a campaign"
    DETECTED = "detected", "detected"
    DEFAULT = "default", "the default"


class Scenario(models.Model):
    name = models.CharField(max_length=MAX_NAME_LENGTH, help_text='For example "baking a cake".')
    name_key = models.TextField(unique=True, editable=False)
    slug = models.SlugField(max_length=140, unique=True, allow_unicode=True, editable=False)
    revision = models.PositiveIntegerField(
        default=0, editable=False, help_text="Rises with each change to its sequences or links."
    )
    chosen_language = models.CharField(
        "language",
        max_length=MAX_TAG_LENGTH,
        blank=True,
        default="",
        db_default="",
        help_text="A tag such as de or pt-BR, or mul for several. Leave it empty to go by the "
        "campaigns and the answers.",
    )
    found_language = models.JSONField(
        default=dict, db_default={}, editable=False, help_text="As it was at one revision."
    )
    is_for_scoring = models.BooleanField(
        "holds people to score",
        default=False,
        db_default=False,
        help_text="Alignments, exports, releases and training then take it only if you name it.",
    )

    class Meta:
        ordering = ["name_key"]

    def __str__(self) -> str:
        return self.name

    @property
    def vector_collection(self) -> str:
        return f"scenario-{self.pk}"

    @property
    def chat_topic(self) -> str:
        """Marks the prompts that quote its answers, so that erasure finds them."""
        return self.vector_collection


class SequenceOrigin(models.TextChoices):
    IMPORT = "import", "Imported"
    CAMPAIGN = "campaign", "Campaign"
    MODEL = "model", "Model-written"


class Sequence(models.Model):
    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="sequences")
    key = models.CharField("id", max_length=MAX_NAME_LENGTH)
    source_id = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    writer_digests = models.TextField(
        default="", blank=True, help_text="Of the ids that its file gave its writer, for erasure."
    )
    digest = models.CharField(max_length=32, help_text="Of its steps, to recognise it in a file.")
    origin = models.CharField(max_length=10, choices=SequenceOrigin)
    variables = models.JSONField(
        default=dict, db_default={}, blank=True, help_text="Facts about its writer, by name."
    )
    included = models.BooleanField(
        default=True, help_text="Scripts and exports hold only included sequences."
    )
    created_at = models.DateTimeField("added", default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["scenario", "key"], name="one_sequence_an_id")
        ]

    def __str__(self) -> str:
        return f"Sequence {self.key}"


class Step(models.Model):
    # The constraint's index serves look-ups by sequence.
    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="steps", db_index=False)
    position = models.PositiveIntegerField()
    text = models.TextField()
    reference_event = models.CharField(
        max_length=MAX_NAME_LENGTH, blank=True, help_text="From imported gold sets."
    )

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["sequence", "position"], name="one_step_a_position")
        ]

    def __str__(self) -> str:
        return f"Step {self.position}"


class Link(models.Model):
    """Where a contributor placed a step in another sequence. With neither position, nowhere."""

    contributor = models.ForeignKey(Contributor, models.CASCADE, related_name="links")
    step = models.ForeignKey(Step, models.CASCADE, related_name="links")
    other_sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="+")
    other_position = models.PositiveIntegerField(null=True, blank=True)
    after_position = models.PositiveIntegerField(null=True, blank=True)
    included = models.BooleanField(default=True)

    def __str__(self) -> str:
        return f"Link {self.pk}"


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
    variables = models.JSONField(
        default=dict, db_default={}, blank=True, help_text="Facts about its writer, by name."
    )
    included = models.BooleanField(
        default=True, help_text="Mapping and exports hold only included stories."
    )
    created_at = models.DateTimeField("added", default=timezone.now)

    class Meta:
        verbose_name_plural = "stories"

    def __str__(self) -> str:
        return f"Story {self.key}"
