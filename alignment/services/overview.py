"""Listing the scenarios with the state of their scripts, in a fixed number of queries."""

from collections.abc import Iterable
from typing import Any

from django.db.models import CharField, Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Cast, Coalesce

from acquisition.models import Scenario, Sequence, Step
from acquisition.services.languages import UNKNOWN, languages_of
from acquisition.services.scenarios import crowd_scenarios
from alignment.induction.methods import MIN_SEQUENCES
from alignment.models import Decision, ScriptVersion
from alignment.services.alignments import ALIGN
from loomcore.models import Job


def scenarios_with_state() -> QuerySet[Any]:
    """Scenarios with their counts, their latest script's, and their latest alignment job's id."""
    sequences = Sequence.objects.filter(scenario=OuterRef("pk"), included=True)
    steps = Step.objects.filter(sequence__scenario=OuterRef("pk"), sequence__included=True)
    versions = ScriptVersion.objects.filter(scenario=OuterRef("pk"))
    changes = Decision.objects.filter(scenario=OuterRef("pk"), branch=None).exclude(
        kind__in=[Decision.Kind.APPROVE, Decision.Kind.WITHDRAW]
    )
    jobs = Job.objects.filter(kind=ALIGN, subject=Cast(OuterRef("pk"), CharField()))
    return Scenario.objects.annotate(
        sequence_count=_count(sequences, "scenario"),
        step_count=_count(steps, "sequence__scenario"),
        event_count=Coalesce(
            Subquery(changes.reverse().values("event_count")[:1]),
            Subquery(versions.values("event_count")[:1]),
        ),
        aligned_revision=Subquery(versions.values("scenario_revision")[:1]),
        job_id=Subquery(jobs.values("id")[:1]),
    )


def with_languages(scenarios: Iterable[Any]) -> list[Any]:
    """The scenarios, each with its `language`."""
    languages = languages_of(rows := list(scenarios))
    for row in rows:
        row.language = languages.get(row.pk, UNKNOWN)
    return rows


def scenarios_to_align() -> QuerySet[Any]:
    """The crowd's scenarios with enough sequences and no script, or one that is out of date."""
    is_behind = Q(aligned_revision=None) | Q(aligned_revision__lt=F("revision"))
    crowds = scenarios_with_state().filter(pk__in=crowd_scenarios())
    return crowds.filter(is_behind, sequence_count__gte=MIN_SEQUENCES)


def _count(rows: QuerySet[Any], scenario_field: str) -> Coalesce:
    counted = rows.order_by().values(scenario_field).annotate(count=Count("*")).values("count")
    return Coalesce(Subquery(counted), 0)
