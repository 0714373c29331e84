"""Campaigns, the wording that they showed and the items that they ask about."""

import secrets
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from acquisition.contributors.phrases import fill
from acquisition.contributors.platforms import PLAIN, PLATFORMS
from acquisition.contributors.questions import Question
from acquisition.corpus.cleaning import MAX_NAME_LENGTH, MAX_STEPS_IN_SEQUENCE
from acquisition.models.sequences import Scenario

CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
PLAIN_CODE = RegexValidator(r"\A[A-Za-z0-9_-]+\Z", "Use only letters, digits, - and _.")
LANGUAGE = RegexValidator(r"\A[a-z]{2,3}(-[A-Za-z0-9]+)*\Z", "Give a tag such as de or pt-BR.")


def new_token() -> str:
    return secrets.token_hex(12)


def new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(8))


def _between(low: int, high: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class CampaignState(models.TextChoices):
    DRAFT = "draft"
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


class Campaign(models.Model):
    """A round of crowd work, with its task, quota, texts, pay and platform."""

    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    token = models.CharField(max_length=24, unique=True, default=new_token)
    state = models.CharField(max_length=10, choices=CampaignState, default=CampaignState.DRAFT)
    created_at = models.DateTimeField(default=timezone.now)

    task = models.CharField(max_length=40)
    scenarios = models.ManyToManyField(Scenario, related_name="campaigns")
    quota = models.PositiveIntegerField(validators=_between(1, 100_000))
    tasks_each = models.PositiveIntegerField("tasks for each person", validators=_between(1, 200))
    items_each = models.PositiveIntegerField(
        "items for each scenario", default=1, validators=_between(1, 5_000)
    )
    min_steps = models.PositiveIntegerField(
        "fewest steps", default=5, validators=_between(1, MAX_STEPS_IN_SEQUENCE)
    )
    max_steps = models.PositiveIntegerField(
        "most steps", default=16, validators=_between(1, MAX_STEPS_IN_SEQUENCE)
    )
    min_words = models.PositiveIntegerField(
        "fewest words", default=150, validators=_between(1, 2_000)
    )
    attention_checks = models.PositiveIntegerField(default=0, validators=_between(0, 10))
    known_answers = models.PositiveIntegerField(
        "known-answer items", default=0, validators=_between(0, 10)
    )
    hold_minutes = models.PositiveIntegerField(
        "minutes that a place is held", default=30, validators=_between(1, 10_000)
    )

    instructions = models.TextField()
    example = models.TextField(blank=True)
    consent = models.TextField("consent text")
    questions = models.TextField(blank=True, default="", db_default="")
    link_parameters = models.CharField(max_length=500, blank=True, default="", db_default="")
    language = models.CharField(max_length=20, default="en", validators=[LANGUAGE])
    phrases = models.JSONField(default=dict, blank=True, help_text="Those that were reworded.")
    wording = models.ForeignKey("Wording", models.SET_NULL, null=True, blank=True, related_name="+")

    minutes = models.PositiveIntegerField("expected minutes", validators=_between(1, 600))
    reward = models.DecimalField(
        max_digits=6, decimal_places=2, validators=[MinValueValidator(Decimal(0))]
    )
    currency = models.CharField(
        max_length=3, choices=[(name, name) for name in ("GBP", "USD", "EUR")], default="GBP"
    )
    fee_percent = models.DecimalField(
        "platform fee in percent", max_digits=4, decimal_places=1, validators=_between(0, 100)
    )

    platform = models.CharField(
        max_length=20, choices=[(one.name, one.title) for one in PLATFORMS.values()], default=PLAIN
    )
    study_id = models.CharField(max_length=100, blank=True, validators=[PLAIN_CODE])
    signed_link = models.BooleanField("require Prolific's signed link", default=False)
    completion_code = models.CharField(max_length=60, default=new_code, validators=[PLAIN_CODE])
    no_consent_code = models.CharField(max_length=60, default=new_code, validators=[PLAIN_CODE])
    failed_check_code = models.CharField(max_length=60, default=new_code, validators=[PLAIN_CODE])
    return_url = models.URLField("return link", max_length=500, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def link(self) -> str:
        """The address to give to the platform, or to contributors."""
        path = reverse("crowd-entrance", args=[self.token])
        return f"{settings.PUBLIC_URL}{path}{PLATFORMS[self.platform].link_query}"


class Wording(models.Model):
    """All that a campaign's pages said at one time. It never changes once it is stored."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="wordings")
    created_at = models.DateTimeField(default=timezone.now)
    language = models.CharField(max_length=20)
    texts = models.JSONField(help_text="Instructions, example, consent and every phrase, by key.")
    terms = models.JSONField(help_text="The limits, time and reward that the texts state.")

    def __str__(self) -> str:
        return f"Wording {self.pk}"

    @property
    def questions(self) -> list[Question]:
        return [Question(*fields) for fields in self.terms.get("questions", ())]

    @property
    def link_parameters(self) -> list[str]:
        return list(self.terms.get("link_parameters", ()))

    def say(self, key: str, **values: object) -> str:
        return fill(self.texts[key], values)


class Item(models.Model):
    """One thing to answer: a scenario to write about, or a question to judge."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="items")
    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="+")
    key = models.CharField(max_length=100)
    content = models.JSONField(default=dict, help_text="Ids only, so that erasure is complete.")
    rank = models.PositiveIntegerField(default=0)
    known_answer = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    owner_answer = models.CharField(
        max_length=MAX_NAME_LENGTH, blank=True, help_text="It stands above any votes."
    )
    owner_line = models.PositiveBigIntegerField(
        null=True, blank=True, help_text="The decision or correction that carries it out."
    )
    settled_quota = models.PositiveIntegerField(
        null=True, blank=True, help_text="An earlier quota, under which its votes had settled it."
    )
    taken = models.PositiveIntegerField(default=0, help_text="Places that are held or filled.")
    retired = models.BooleanField(default=False)

    material: Any = None
    """What the item's task has prefetched for it. This is not stored."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "scenario", "key"], name="one_item_a_key")
        ]

    def __str__(self) -> str:
        return f"Item {self.pk}"

    @property
    def fixed_answer(self) -> str:
        return self.owner_answer or self.known_answer
