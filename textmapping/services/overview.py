"""How far each scenario's stories are mapped and reviewed, in a fixed number of queries."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, Max, Min, Q
from django.utils import timezone

from acquisition.models import Scenario, Story
from acquisition.services.languages import languages_of
from alignment.models import ScriptVersion
from alignment.services.versions import release_version_ids
from loomcore.jobs.queue import latest_jobs
from loomcore.language.languages import is_english
from loomcore.models import ChatRun, Job
from textmapping.services.languages import STAY_UNMAPPED, foreign_stories
from textmapping.services.mappings import MAP, PLACE, UNASSIGNED
from textmapping.services.stories import included_stories

CHAT_USE = "stories"
OUTDATED = Q(mapping__outdated_count__gt=0)
TO_REVIEW = Q(mapping__mention_count__gt=F("mapping__confirmed_count")) | OUTDATED
REVIEWED = Q(
    mapping__confirmed_count__gt=0,
    mapping__confirmed_count=F("mapping__mention_count"),
    mapping__outdated_count=0,
)
MODEL_LABELLED = Q(mapping__isnull=False) & ~Q(mapping__model_labels=[])
LEAST_CERTAIN_FIRST = (F("mapping__certainty").asc(nulls_last=True), "id")


@dataclass(frozen=True, slots=True)
class StoryProgress:
    scenario: Scenario | None
    stories: int
    mapped: int
    reviewed: int
    outdated: int
    """How many have a confirmed label that a change of the script has put in doubt."""
    model_labelled: int
    fit_none: int
    has_script: bool
    is_stale: bool
    """Whether the script has changed since some were mapped."""
    job: Job | None
    last_run: int | None = None
    """The id of its last finished run with a chat model."""
    foreign_language: str = ""
    """The name of the scenario's language, if that leaves stories unmapped."""
    foreign: int = 0
    """How many stay unmapped for their language."""

    @property
    def is_job_delayed(self) -> bool:
        job = self.job
        return job is not None and job.state == Job.State.QUEUED and job.due_at > timezone.now()


def progress_by_scenario() -> list[StoryProgress]:
    """Gives a row for each scenario with stories, and then one for the stories that have none."""
    counts = included_stories().values("scenario")
    rows = counts.annotate(
        stories=Count("id"),
        mapped=Count("mapping__version"),
        reviewed=Count("id", filter=REVIEWED),
        outdated=Count("id", filter=OUTDATED),
        model_labelled=Count("id", filter=MODEL_LABELLED),
        fit_none=Count("id", filter=Q(mapping__fits_none=True)),
        oldest=Min("mapping__version"),
    )
    by_scenario: dict[int | None, Any] = {row["scenario"]: row for row in rows}
    scenarios = list(Scenario.objects.filter(pk__in=counts))
    jobs, released = latest_jobs(MAP, PLACE), release_version_ids(scenarios)
    runs = ChatRun.objects.filter(use=CHAT_USE, finished_at__isnull=False).order_by()
    for subject, last in runs.values_list("subject").annotate(Max("id")):
        by_scenario.get(int(subject), {})["last_run"] = last
    unmapped = [x for x in scenarios if by_scenario[x.pk]["mapped"] < by_scenario[x.pk]["stories"]]
    for pk, language in languages_of(unmapped).items():
        by_scenario[pk]["foreign_language"] = "" if is_english(language.tag) else language.name
    found = [
        _progress(one, by_scenario[one.pk], released, jobs.get(str(one.pk))) for one in scenarios
    ]
    if None in by_scenario:
        found.append(_progress(None, by_scenario[None], released, jobs.get(UNASSIGNED)))
    return found


def next_to_review(story: Story, certainty: float) -> Story | None:
    """Finds the next less doubtful story of its scenario, and after the last the first again."""
    others = Story.objects.filter(scenario=story.scenario, included=True).exclude(pk=story.pk)
    waiting = others.filter(TO_REVIEW).order_by(*LEAST_CERTAIN_FIRST).only("id")
    later = Q(mapping__certainty__gt=certainty) | Q(mapping__certainty=certainty, pk__gt=story.pk)
    return waiting.filter(later).first() or waiting.first()


def _progress(
    scenario: Scenario | None, row: dict[str, Any], released: dict[int, int | None], job: Job | None
) -> StoryProgress:
    counts = {name: count for name, count in row.items() if name not in ("scenario", "oldest")}
    if row.get("foreign_language"):
        counts["foreign"] = row["stories"] - row["mapped"]
    elif job and STAY_UNMAPPED in job.message:  # Only then is it worth reading their texts.
        unmapped = included_stories().filter(scenario=scenario, mapping__version=None)
        counts["foreign"] = len(foreign_stories(unmapped))
    if scenario is None:
        any_script = ScriptVersion.objects.exists()
        return StoryProgress(None, **counts, has_script=any_script, is_stale=False, job=job)
    is_stale = row["oldest"] not in (None, released.get(scenario.pk))
    return StoryProgress(
        scenario, **counts, has_script=scenario.pk in released, is_stale=is_stale, job=job
    )
