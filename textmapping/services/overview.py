"""How far each scenario's stories are mapped and reviewed, in a fixed number of queries."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, F, Min, Q
from django.utils import timezone

from acquisition.models import Scenario, Story
from alignment.models import ScriptVersion
from alignment.services.versions import release_version_ids
from loomcore.jobs.queue import latest_jobs
from loomcore.models import Job
from textmapping.models import Correction
from textmapping.services.mappings import MAP, PLACE, UNASSIGNED

REVIEWED = Q(mapping__confirmed_count__gt=0, mapping__confirmed_count=F("mapping__mention_count"))
LEAST_CERTAIN_FIRST = (F("mapping__certainty").asc(nulls_last=True), "id")


@dataclass(frozen=True, slots=True)
class Progress:
    scenario: Scenario | None
    stories: int
    mapped: int
    reviewed: int
    fit_none: int
    has_script: bool
    is_stale: bool
    """Whether the script has changed since some were mapped."""
    job: Job | None

    @property
    def is_job_delayed(self) -> bool:
        job = self.job
        return job is not None and job.state == Job.State.QUEUED and job.due_at > timezone.now()


def progress_by_scenario() -> list[Progress]:
    """For each scenario with stories, and then for the stories that have none."""
    counts = Story.objects.filter(included=True).exclude(text="").values("scenario")
    rows = counts.annotate(
        stories=Count("id"),
        mapped=Count("mapping__version"),
        reviewed=Count("id", filter=REVIEWED),
        fit_none=Count("id", filter=Q(mapping__fits_none=True)),
        oldest=Min("mapping__version"),
    )
    by_scenario: dict[int | None, Any] = {row["scenario"]: row for row in rows}
    scenarios = list(Scenario.objects.filter(pk__in=counts))
    jobs, released = latest_jobs(MAP, PLACE), release_version_ids(scenarios)
    found = [
        _progress(one, by_scenario[one.pk], released, jobs.get(str(one.pk))) for one in scenarios
    ]
    if None in by_scenario:
        found.append(_progress(None, by_scenario[None], released, jobs.get(UNASSIGNED)))
    return found


def next_to_review(story: Story, certainty: float) -> Story | None:
    """The next less doubtful story of its scenario, and after the last the first again."""
    others = Story.objects.filter(scenario=story.scenario, included=True).exclude(pk=story.pk)
    waiting = others.filter(mapping__mention_count__gt=F("mapping__confirmed_count"))
    waiting = waiting.order_by(*LEAST_CERTAIN_FIRST).only("id")
    later = Q(mapping__certainty__gt=certainty) | Q(mapping__certainty=certainty, pk__gt=story.pk)
    return waiting.filter(later).first() or waiting.first()


def next_to_label_again(story: Story, user: User) -> Story | None:
    """For an independent pass: one that someone else has corrected, and this person hasn't."""
    lines = Correction.objects.filter(scenario=story.scenario)
    others = Story.objects.filter(scenario=story.scenario, included=True).exclude(pk=story.pk)
    waiting = others.filter(pk__in=lines.values("story")).order_by("id").only("id")
    waiting = waiting.exclude(pk__in=lines.filter(author=user).values("story"))
    return waiting.filter(pk__gt=story.pk).first() or waiting.first()


def _progress(
    scenario: Scenario | None, row: dict[str, Any], released: dict[int, int | None], job: Job | None
) -> Progress:
    counts = {name: row[name] for name in ("stories", "mapped", "reviewed", "fit_none")}
    if scenario is None:
        any_script = ScriptVersion.objects.exists()
        return Progress(None, **counts, has_script=any_script, is_stale=False, job=job)
    is_stale = row["oldest"] not in (None, released.get(scenario.pk))
    return Progress(
        scenario, **counts, has_script=scenario.pk in released, is_stale=is_stale, job=job
    )
