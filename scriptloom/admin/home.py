"""The home page: the project in figures and what to do next, in a fixed number of queries."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import CharField, Count, Exists, Max, OuterRef, Q
from django.db.models.functions import Cast
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from acquisition.models import (
    Assignment,
    Campaign,
    CampaignState,
    Contributor,
    Payment,
    PaymentState,
    Payout,
    Sequence,
    Story,
)
from acquisition.services.campaigns.progress import CampaignProgress, progress_of
from alignment.models import Decision
from alignment.services.overview import scenarios_to_align, scenarios_with_state
from alignment.services.permissions import MAY_ALIGN, MAY_APPROVE, MAY_EDIT, MAY_VIEW
from loomcore.jobs.kinds import is_long
from loomcore.messages.wording import counted
from loomcore.models import Job
from prediction.models import TrainedPredictor
from prediction.services.drafts import MAY_DRAFT
from prediction.services.predictors import MAY_PREDICT, MAY_TRAIN, TRAIN
from scriptloom.models import Release, ReleaseState
from scriptloom.services.releases import BUILD_RELEASE, MAY_RELEASE
from textmapping.models import Correction
from textmapping.services.overview import StoryProgress, progress_by_scenario
from textmapping.services.permissions import MAY_CORRECT, MAY_MAP
from textmapping.services.stories import included_stories

STEPS_SHOWN = 4
MAY_RUN_CAMPAIGNS = "acquisition.change_campaign"
MAY_IMPORT = "acquisition.add_sequence"
FAILURES_SHOW_FOR = timedelta(days=1)

Kind = Decision.Kind


class NextStep(NamedTuple):
    """One piece of advice, for those who have the permission to act on it."""

    permission: str
    advice: str
    actions: dict[str, str]
    """Maps each button's title to its address."""
    job: Job | None = None


Steps = Iterator[NextStep]


def add_overview(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    if not request.user.has_perm(MAY_VIEW):
        return context
    scenarios = list(scenarios_with_state())
    aligned = [scenario for scenario in scenarios if scenario.event_count is not None]
    figures = {
        "Scenarios": len(scenarios),
        "Sequences": sum(scenario.sequence_count for scenario in scenarios),
        "Scripts": len(aligned),
        "Stories": included_stories().count(),
    }
    # One matter can have a step for each role. The first that this person may take is theirs.
    steps: dict[str, NextStep] = {}
    for step in next_steps(aligned):
        if request.user.has_perm(step.permission):
            steps.setdefault(step.advice, step)
    shown = list(steps.values())[:STEPS_SHOWN]
    return context | {"figures": figures, "aligned": aligned, "next_steps": shown}


def next_steps(aligned: list[Any]) -> Steps:
    """Yield the advice, most pressing first. `aligned` are the scenarios that have a script."""
    jobs = _open_jobs()
    yield from (_watch(job) for job in jobs if not is_long(job.kind))
    yield from (collecting := list(_collecting()))
    yield from _aligning()
    if not (aligned or collecting or scenarios_to_align().exists()):
        yield _adding("A script needs sequences: people's steps for an everyday activity.")
    if aligned:
        using = list(_using([job for job in jobs if is_long(job.kind)]))
        stories = progress_by_scenario()
        reviewing = [*_reviewing(aligned), *_mapping(stories)]
        if releasing := _releasing():
            yield from (*reviewing, releasing, *using)
        else:
            yield from (*using, *reviewing)
        yield from _going_further(stories)


def _open_jobs() -> list[Job]:
    """Return jobs that run or are due, and recent failures that no later job has made up for."""
    now = timezone.now()
    later = Job.objects.filter(
        kind=OuterRef("kind"), subject=OuterRef("subject"), pk__gt=OuterRef("pk")
    )
    failed = Q(~Exists(later), state=Job.State.FAILED, finished_at__gt=now - FAILURES_SHOW_FOR)
    active = Q(state=Job.State.RUNNING) | Q(state=Job.State.QUEUED, due_at__lte=now)
    firsts: dict[tuple[bool, bool], Job] = {}
    for job in Job.objects.filter(failed | active).order_by("id"):
        firsts.setdefault((job.is_active, is_long(job.kind)), job)
    return [firsts[key] for key in sorted(firsts)]


def _watch(job: Job) -> NextStep:
    advice = f"A job {'is under way' if job.is_active else 'has failed'}: {job.title}."
    actions = {"See all jobs": reverse("admin:loomcore_job_changelist")}
    return NextStep("loomcore.view_job", advice, actions, job)


def _collecting() -> Steps:
    flagged = Assignment.objects.filter(suspicion__gt=0, reviewed=False)
    for pk, name, count in _first_campaign(flagged, "campaign"):
        advice = f'The campaign "{name}" has {counted(count, "flagged answer")}.'
        yield _campaign_step(advice, "Review the answers", "answers", pk)
    running = list(Campaign.objects.exclude(state=CampaignState.CLOSED))
    yield from map(_running_step, progress_of(running))
    due = Payment.objects.filter(state=PaymentState.DUE, amount__gt=0)
    due = due.exclude(visit__contributor__platform_id__startswith=Contributor.ERASED)
    for pk, name, count in _first_campaign(due, "visit__campaign"):
        advice = f'The campaign "{name}" has {counted(count, "payment")} due.'
        yield _campaign_step(advice, "Go and pay", "pay", pk)
    for pk, name, count in _first_campaign(Payout.objects.filter(downloads=0), "campaign"):
        advice = f'The campaign "{name}" has {counted(count, "pay file")} to download.'
        yield _campaign_step(advice, "Go and pay", "pay", pk)


def _first_campaign(rows: Any, field: str) -> Any:
    return rows.values_list(field, f"{field}__name").annotate(Count("id")).order_by(field)[:1]


def _running_step(progress: CampaignProgress) -> NextStep:
    campaign = progress.campaign
    if campaign.state == CampaignState.DRAFT:
        state = "is a draft. Preview it, then open it"
    elif progress.filled >= progress.places:
        state = "has all its answers. Close it"
    else:
        state = f"is {campaign.state}, with {progress.share} answers"
    advice = f'The campaign "{campaign.name}" {state}.'
    return _campaign_step(advice, "Go to the campaign", "dashboard", campaign.pk)


def _campaign_step(advice: str, action: str, tab: str, pk: int) -> NextStep:
    return NextStep(MAY_RUN_CAMPAIGNS, advice, {action: reverse(f"campaign-{tab}", args=[pk])})


def _aligning() -> Steps:
    underway = Job.objects.filter(pk=OuterRef("job_id"), state__in=Job.ACTIVE)
    if waiting := scenarios_to_align().exclude(Exists(underway)).count():
        advice = f"New sequences wait in {counted(waiting, 'scenario')}."
        actions = {"Go and align": reverse("admin:acquisition_scenario_changelist")}
        yield NextStep(MAY_ALIGN, advice, actions)


def _adding(advice: str) -> NextStep:
    actions = {"Start a campaign": reverse("campaigns"), "Import files": reverse("import")}
    return NextStep(MAY_IMPORT, advice, actions)


def _reviewing(aligned: list[Any]) -> Steps:
    shared = Decision.objects.filter(branch=None).order_by().values_list("scenario")
    lasts = shared.annotate(
        last=Max("number"),
        edit=Max("number", filter=Q(kind=Kind.EDIT)),
        approval=Max("number", filter=Q(kind=Kind.APPROVE)),
    )
    unapproved = {pk: edit or approval for pk, last, edit, approval in lasts if approval != last}
    waiting = [one for one in aligned if one.pk in unapproved]
    if begun := next((one for one in waiting if unapproved[one.pk]), None):
        advice = f'The script of "{begun}" has changes that aren\'t approved.'
        review = {"Go on reviewing": reverse("script", args=[begun.pk])}
        approve = {"Go and approve": reverse("history", args=[begun.pk])}
        yield NextStep(MAY_APPROVE, advice, approve | review)
        yield NextStep(MAY_EDIT, advice, review)
    if fresh := next((one for one in waiting if not unapproved[one.pk]), None):
        actions = {
            "Answer questions": reverse("questions", args=[fresh.pk]),
            "Open the script": reverse("script", args=[fresh.pk]),
        }
        yield NextStep(MAY_EDIT, f'Nobody has reviewed the script of "{fresh}".', actions)


def _mapping(stories: list[StoryProgress]) -> Steps:
    underway = [row for row in stories if row.job and row.job.is_active and not row.is_job_delayed]
    idle = [row for row in stories if row.has_script and row not in underway]
    behind = (
        row.stories - row.foreign - (0 if row.is_stale else row.mapped + row.fit_none)
        for row in idle
    )
    if (count := sum(behind)) > 0:
        advice = f"Mapping is behind for {counted(count, 'story')}."
        yield NextStep(MAY_MAP, advice, {"Go and map": _stories_page()})
    if row := next((row for row in stories if row.mapped and not row.reviewed), None):
        advice = f'Nobody has reviewed a story of "{row.scenario}".'
        yield NextStep(MAY_CORRECT, advice, {"Review stories": _stories_page(row)})


def _releasing() -> NextStep | None:
    built = Release.objects.filter(state=ReleaseState.BUILT)
    builds = Job.objects.filter(
        kind=BUILD_RELEASE,
        state=Job.State.DONE,
        subject__in=built.values(subject=Cast("pk", CharField())),
    )
    advice = "Freeze the data for citing."
    if built_at := builds.aggregate(last=Max("finished_at"))["last"]:
        changing = (Sequence, Story, Decision, Correction)
        if not any(model.objects.filter(created_at__gt=built_at).exists() for model in changing):
            return None
        advice = "The project has changed since its last release."
    return NextStep(MAY_RELEASE, advice, {"Make a release": reverse("releases")})


def _using(long_jobs: list[Job]) -> Steps:
    yield from map(_watch, long_jobs)
    if TrainedPredictor.objects.exists():
        advice = "See what the project's model expects to happen next in a story."
        yield NextStep(MAY_PREDICT, advice, {"Predict": reverse("predict")})
    elif not any(job.kind == TRAIN for job in long_jobs):
        advice = "Train a model on the project, to predict what happens next in a story."
        yield NextStep(MAY_TRAIN, advice, {"Go and train": reverse("predict")})
    advice = "Have a language model draft the script of a new scenario."
    yield NextStep(MAY_DRAFT, advice, {"Draft a script": reverse("drafts")})


def _going_further(stories: list[StoryProgress]) -> Steps:
    if not stories:
        yield _adding("Add stories, to link their events to the scripts.")
    if left := sum(row.mapped - row.reviewed for row in stories if 0 < row.reviewed < row.mapped):
        advice = f"Reviewing is unfinished for {counted(left, 'story')}."
        yield NextStep(MAY_CORRECT, advice, {"Review stories": _stories_page()})
    actions = {"See the scenarios": reverse("admin:acquisition_scenario_changelist")}
    yield NextStep(MAY_VIEW, "Browse the scripts, or download them.", actions)


def _stories_page(row: StoryProgress | None = None) -> str:
    query = {"scenario__id__exact": row.scenario.pk} if row and row.scenario else None
    return reverse("admin:acquisition_story_changelist", query=query)
