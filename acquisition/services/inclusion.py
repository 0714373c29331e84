"""Excluding answers, sequences and stories, and including them again. Pay is not affected."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from acquisition.models import Assignment, Campaign, Link, PlaceState, Scenario, Sequence, Story
from acquisition.services.campaigns import places
from acquisition.services.erased_texts import erased_sequences, erased_stories
from acquisition.services.scenarios import mark_changed
from acquisition.signals import inclusion_changed
from loomcore.services.chat_runs import drop_unfinished_runs

BATCH_SIZE = 500


@transaction.atomic
def set_included(rows: QuerySet[Any], included: bool) -> int:
    """Include or exclude sequences or stories, with their places. What was erased stays out."""
    changing = rows.exclude(included=included)
    answers = Assignment.objects.filter(pk__in=changing.values("assignment"))
    answered = review_answers(answers, included)
    erased = erased_sequences() if rows.model is Sequence else erased_stories()
    imported = changing.filter(assignment=None).exclude(pk__in=erased)
    scenarios = set(Scenario.objects.filter(pk__in=imported.values("scenario")))
    changed = imported.update(included=included)
    if not included:
        _drop_runs_quoting(scenarios)
    announce_change(scenarios)
    return answered + changed


@transaction.atomic
def review_answers(answers: QuerySet[Assignment], included: bool) -> int:
    """Mark the answers as reviewed, and keep or exclude them.

    Erased answers stay out. So do those of a visit that is left out, until the visit counts again.
    """
    answers = answers.filter(visit__left_out="") if included else answers
    return include(answers, included, reviewed=True)


def include(answers: QuerySet[Assignment], included: bool, *, reviewed: bool) -> int:
    """Take the answers into the data and their places, or out of both."""
    answers = answers.filter(answered_at__isnull=False, visit__erased=False)
    campaigns = list(Campaign.objects.filter(pk__in=answers.values("campaign")).order_by("id"))
    for campaign in campaigns:
        places.lock_campaign(campaign.pk)
    # Ids, because the caller may have chosen by the very fields that change here.
    ids = list(answers.values_list("id", flat=True)) if campaigns else []
    scenarios: set[Scenario] = set()
    for start in range(0, len(ids), BATCH_SIZE):
        batch = Assignment.objects.filter(pk__in=ids[start : start + BATCH_SIZE])
        changing = batch.exclude(included=included)
        scenarios.update(Scenario.objects.filter(pk__in=changing.values("item__scenario")))
        if not included:
            written = changing.filter(Q(sequence__isnull=False) | Q(story__isnull=False))
            _drop_runs_quoting(Scenario.objects.filter(pk__in=written.values("item__scenario")))
        _change(changing, included, campaigns)
        batch.update(included=included, reviewed=reviewed)
    announce_change(scenarios)
    return len(ids)


def announce_change(scenarios: set[Scenario]) -> None:
    """Mark the scenarios' scripts as out of date, and tell the upper apps."""
    ordered = sorted(scenarios, key=lambda scenario: scenario.pk)
    for scenario in ordered:
        mark_changed(scenario)
    if ordered:
        inclusion_changed.send(Scenario, scenarios=ordered)


def _drop_runs_quoting(scenarios: Iterable[Scenario]) -> None:
    for scenario in scenarios:
        drop_unfinished_runs(scenario.chat_topic)


def _change(answers: QuerySet[Assignment], included: bool, campaigns: list[Campaign]) -> None:
    for model in (Sequence, Story, Link):
        model.objects.filter(assignment__in=answers).update(included=included)
    for campaign in campaigns:
        own = answers.filter(campaign=campaign)
        if included:
            places.expire_holds(campaign)
            own.filter(item__known_answer="").update(place=PlaceState.SURPLUS)
            places.fill_from_surplus(campaign)
        else:
            places.release(campaign, own)
