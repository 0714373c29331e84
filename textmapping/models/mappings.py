"""The tables that hold a story's mentions from before anyone corrects them."""

import zlib

from django.db import models

from acquisition.models import Story
from alignment.models import ScriptVersion
from loomcore.files.sources import Source


class Reference(models.Model):
    """The InScript file that a story came in, with its tokens, labels and chains."""

    story = models.OneToOneField(Story, models.CASCADE, primary_key=True)
    compressed = models.BinaryField()

    def __str__(self) -> str:
        return f"Reference {self.pk}"

    @classmethod
    def of(cls, story: Story, source: Source) -> "Reference":
        return cls(story=story, compressed=zlib.compress(source.data, 1))

    def source(self, story_key: str) -> Source:
        return Source(f"{story_key}.xml", zlib.decompress(self.compressed))


class Mapping(models.Model):
    """A story's mentions as the last job found them. Corrections apply on top of these."""

    story = models.OneToOneField(Story, models.CASCADE, primary_key=True)
    version = models.ForeignKey(
        ScriptVersion,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The script whose events the mentions name. Empty until it is mapped.",
    )
    fits_none = models.BooleanField(default=False, help_text="No scenario's script fits it.")
    parse = models.JSONField(null=True, blank=True)
    mentions = models.JSONField(default=dict, help_text="The mapper's, or else the reference's.")
    crowd = models.JSONField(default=list, help_text="The statements that contributors agree on.")
    model_labels = models.JSONField(
        default=list, help_text="A chat model's. They apply over the mapper's, and under people's."
    )

    # These follow from the above and the corrections. They spare readers the parser.
    entailments = models.JSONField(default=dict, help_text="By the start of their mention.")
    unmatched = models.JSONField(default=list, help_text="Clauses that name no event.")
    certainty = models.FloatField(default=0, help_text="The mean confidence of its mentions.")
    event_count = models.PositiveIntegerField(default=0, help_text="Mentions of script events.")
    mention_count = models.PositiveIntegerField(default=0)
    confirmed_count = models.PositiveIntegerField(default=0)
    outdated_count = models.PositiveIntegerField(
        default=0, help_text="Labels that have changed their meaning since they were confirmed."
    )

    def __str__(self) -> str:
        return f"Mapping {self.pk}"

    @property
    def is_reviewed(self) -> bool:
        return 0 < self.confirmed_count == self.mention_count and not self.outdated_count


class UnaidedMapping(models.Model):
    """A story's mentions from a mapper that knew the collected steps, and no label of any story."""

    story = models.OneToOneField(Story, models.CASCADE, primary_key=True, related_name="unaided")
    version = models.ForeignKey(ScriptVersion, models.CASCADE, related_name="+")
    mentions = models.JSONField()

    def __str__(self) -> str:
        return f"Unaided mapping {self.pk}"
