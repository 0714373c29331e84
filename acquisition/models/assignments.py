"""A contributor's tasks, and their answers."""

from django.db import models
from django.db.models import Q

from acquisition.corpus.cleaning import MAX_NAME_LENGTH
from acquisition.models.campaigns import Campaign, Item
from acquisition.models.sequences import Link, Sequence
from acquisition.models.stories import Story
from acquisition.models.visits import Visit


class PlaceState(models.TextChoices):
    NONE = "none"
    HELD = "held"
    FILLED = "filled"
    SURPLUS = "surplus"


class Assignment(models.Model):
    """A contributor's hold on one item, and then their answer to it."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="assignments")
    visit = models.ForeignKey(Visit, models.CASCADE, related_name="assignments", db_index=False)
    number = models.PositiveIntegerField()
    item = models.ForeignKey(Item, models.PROTECT, related_name="assignments")
    place = models.CharField(max_length=10, choices=PlaceState)
    held_until = models.DateTimeField(null=True, blank=True)
    question = models.TextField(help_text="As shown. The rest of the wording is the visit's.")
    attention_word = models.CharField(max_length=20, blank=True)
    draft = models.JSONField(default=dict)
    replaced_token = models.CharField(
        max_length=24, blank=True, help_text="The visit's token before a second session took over."
    )
    replaced_draft = models.JSONField(default=dict, help_text="Only that token shows it.")

    answered_at = models.DateTimeField(null=True, blank=True)
    seconds = models.FloatField(default=0)
    pasted = models.PositiveIntegerField(default=0, help_text="Characters, as the browser counted.")
    key_presses = models.PositiveIntegerField(
        null=True, blank=True, help_text="Empty where no browser counted them."
    )
    failed_check = models.BooleanField(default=False)
    label = models.CharField(max_length=MAX_NAME_LENGTH, blank=True, help_text="What they chose.")
    sequence = models.OneToOneField(Sequence, models.SET_NULL, null=True, blank=True)
    story = models.OneToOneField(Story, models.SET_NULL, null=True, blank=True)
    link = models.OneToOneField(Link, models.SET_NULL, null=True, blank=True)

    included = models.BooleanField(default=True)
    reviewed = models.BooleanField(default=False)
    flags = models.JSONField(default=list)
    suspicion = models.FloatField(null=True, blank=True, help_text="Empty until it is checked.")

    class Meta:
        indexes = [
            models.Index(
                fields=["campaign", "held_until"],
                condition=Q(held_until__isnull=False),
                name="running_holds",
            )
        ]
        constraints = [
            models.UniqueConstraint(fields=["visit", "number"], name="one_assignment_a_number")
        ]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"
