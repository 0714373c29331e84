"""A chat model's latest revision of a script, which changes nothing until it is accepted."""

from django.db import models
from django.utils import timezone

from acquisition.models import Scenario
from loomcore.models import ChatRun


class StoredProposal(models.Model):
    """Like a version, it names its steps and holds none of their text."""

    scenario = models.OneToOneField(Scenario, models.CASCADE, related_name="+")
    run = models.ForeignKey(ChatRun, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    model = models.TextField()
    body = models.JSONField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"The proposal of {self.model}"
