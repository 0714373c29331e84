"""Leaving sequences and stories out of scripts and exports, and taking them back in."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from acquisition.models import Assignment, Scenario, Sequence
from acquisition.services.campaigns.curating import announce_change, decide
from acquisition.services.erasure.erased import erased_sequences, erased_stories


@transaction.atomic
def set_included(rows: QuerySet[Any], included: bool) -> int:
    """An answer to a campaign frees or takes its place too. What was erased stays out."""
    changing = rows.exclude(included=included)
    answered = decide(Assignment.objects.filter(pk__in=changing.values("assignment")), included)
    erased = erased_sequences() if rows.model is Sequence else erased_stories()
    imported = changing.filter(assignment=None).exclude(pk__in=erased)
    scenarios = set(Scenario.objects.filter(pk__in=imported.values("scenario")))
    changed = imported.update(included=included)
    announce_change(scenarios)
    return answered + changed
