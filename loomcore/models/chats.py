"""The tables of what a chat model is asked: runs, and their prompts and replies."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

GONE = "That run has ended: it was discarded or finished, or answers were left out meanwhile."
WAITING = Q(reply="") | ~Q(fault="")
"""The exchanges that have no usable reply."""


class ChatRun(models.Model):
    """A task for a chat model, from its first prompt until its result is stored."""

    use = models.CharField(max_length=40)
    subject = models.CharField(max_length=200, help_text="What it works on.")
    topic = models.CharField(
        max_length=40, blank=True, db_index=True, help_text="Whose answers its prompts quote."
    )
    title = models.TextField()
    arguments = models.JSONField(default=dict)
    model = models.CharField(max_length=200, blank=True, help_text="Who replies by hand.")
    is_handed_out = models.BooleanField(default=False, help_text="A person may be carrying it.")
    asks_anew = models.BooleanField(default=False, help_text="No earlier run's reply serves it.")
    tokens_left = models.PositiveIntegerField(default=0, help_text="An estimate.")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)
    outcome = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]
        default_permissions = ("add",)
        constraints = [
            models.UniqueConstraint(
                fields=["use", "subject"],
                condition=Q(finished_at=None),
                name="one_open_chat_run_a_subject",
            )
        ]

    def __str__(self) -> str:
        return self.title


class Exchange(models.Model):
    """A prompt and its reply. It outlives its runs, so that no reply is paid for twice."""

    runs = models.ManyToManyField(ChatRun, related_name="exchanges")
    replied_in = models.ForeignKey(
        ChatRun,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The run that a person brought the reply to. No other may name its model.",
    )
    use = models.CharField(max_length=40)
    topic = models.CharField(max_length=40, blank=True, db_index=True)
    digest = models.CharField(max_length=64, db_index=True, help_text="Of the prompt.")
    title = models.TextField()
    prompt = models.TextField()
    reply = models.TextField(blank=True)
    model = models.CharField(max_length=200, blank=True)
    fault = models.TextField(blank=True, help_text="Why the reply can't be used.")

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        return f'the prompt "{self.title}"'

    @property
    def is_answered(self) -> bool:
        return bool(self.reply) and not self.fault
