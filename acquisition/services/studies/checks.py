"""Checking a study on Prolific: on request, after an action, for a newcomer, and by a job."""

import logging
import threading
import time
from contextlib import suppress
from datetime import timedelta

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from acquisition.models import Campaign, Payment, PaymentState, ProlificStudy
from acquisition.models.studies import POLL
from acquisition.prolific.client import ProlificClient
from acquisition.prolific.statuses import AT_WORK, ENDED
from acquisition.prolific.transport import ProlificFailure
from acquisition.services.campaigns.places import has_room
from acquisition.services.studies.access import TOKEN_VARIABLE, connect, find_study, has_token
from acquisition.services.studies.payments import follow_bonuses, settle_from_record
from acquisition.services.studies.snapshots import StudySnapshot, read_snapshot, store_snapshot
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.models import Job

WHILE_BUSY, WHILE_QUIET = timedelta(seconds=20), timedelta(minutes=1)
WHILE_OWED = timedelta(hours=1)
PATIENCE_SECONDS = 1.0
"""How long other jobs may be kept waiting. A slower check goes on beside them."""
NEWCOMERS_PATIENCE_SECONDS = 4.0
SHORTEST_GAP = timedelta(seconds=1)
"""The least time between the checks that newcomers cause, however many of them come."""
NO_TOKEN = f"The worker has no {TOKEN_VARIABLE}. Start it again with the token."

logger = logging.getLogger(__name__)
_checks: dict[int, threading.Thread] = {}
_starting = threading.Lock()


def check(study: ProlificStudy) -> StudySnapshot:
    with connect() as client:
        return sync(study, client)


def check_before_filing(campaign: Campaign) -> list[str]:
    """Learn of returns and payments first. Files work without Prolific, so a failure only warns."""
    try:
        if study := find_study(campaign):
            check(study)
    except Refusal as refusal:
        return [f"The study wasn't checked first, so make sure that nothing was paid. {refusal}"]
    return []


def sync(study: ProlificStudy, client: ProlificClient) -> StudySnapshot:
    """Read the study and follow what has changed.

    This also pauses a study whose campaign isn't open. A failure is noted on the study.
    """
    try:
        store_snapshot(study, snapshot := read_snapshot(study, client))
        follow_bonuses(study, client, snapshot.submissions, snapshot.cost.bonuses)
        settle_from_record(study, snapshot.submissions, snapshot.begun_at)
    except ProlificFailure as failure:
        _note_problem(study, str(failure))
        schedule_poll(study)
        raise
    schedule_poll(study)
    return snapshot


def catch_up(study: ProlificStudy, client: ProlificClient) -> None:
    """Check the study after an action. If that fails, a later check shows the action's result."""
    with suppress(ProlificFailure):
        sync(study, client)


def schedule_poll(study: ProlificStudy) -> None:
    """Ask for the next check, unless the study is over and nothing is left to follow."""
    if interval := _interval(study):
        title = f"Check {study.campaign.name} on Prolific"
        submit(POLL, study.pk, title, delay=interval)


def lacks_poll(study: ProlificStudy) -> bool:
    """Whether a check is needed and none is coming, as after its job was cancelled."""
    coming = _jobs(str(study.pk)).filter(state__in=Job.ACTIVE)
    return _interval(study) is not None and not coming.exists()


def poll(job: Job, report: Progress) -> Store:
    """Run a scheduled check, and drop its finished forerunners. The study shows any failure."""
    _jobs(job.subject).exclude(state__in=Job.ACTIVE).delete()
    if not (study := ProlificStudy.objects.filter(pk=int(job.subject)).first()):
        return lambda: "The study is no longer followed."
    # First, so that whatever happens to this check, another follows.
    schedule_poll(study)
    (under_way := _check_under_way(study)).join(PATIENCE_SECONDS)
    if under_way.is_alive():
        return lambda: "Prolific is slow to answer, so the check goes on beside other jobs."
    return lambda: study.problem or f"The study is {study.shown_status.lower()}."


def has_room_after_check(campaign: Campaign) -> bool:
    """Check the study for a newcomer who finds the campaign full, and say if it has room now.

    Prolific gives a returned place away at once, so its next holder can be here before a poll.
    """
    arrived_at = timezone.now()
    followed = ProlificStudy.objects.filter(campaign=campaign.pk, problem="")
    if not has_token() or not followed.exists():
        return False
    # Twice, since a check that is under way may have begun before the place was returned.
    for _ in range(2):
        if not (study := followed.filter(checked_at__lt=arrived_at).first()):
            break
        gap = (study.checked_at or arrived_at) + SHORTEST_GAP - timezone.now()
        time.sleep(max(gap.total_seconds(), 0))
        (under_way := _check_under_way(study)).join(NEWCOMERS_PATIENCE_SECONDS)
        if under_way.is_alive():
            break
    return has_room(campaign)


def _note_problem(study: ProlificStudy, problem: str) -> None:
    study.problem = problem
    ProlificStudy.objects.filter(pk=study.pk).update(problem=problem)


def _interval(study: ProlificStudy) -> timedelta | None:
    if study.status in study.RECRUITING:
        return WHILE_BUSY
    undecided = study.submissions.exclude(status__in=ENDED)
    about_to_change = undecided.filter(Q(status__in=AT_WORK) | Q(return_requested=True))
    if about_to_change.exists() or study.unsettled.exists():
        return WHILE_BUSY
    # A draft may be published on Prolific's own pages.
    if study.is_draft or study.is_live or undecided.exists():
        return WHILE_QUIET
    # An owner may paste a file there, or approve a submission that timed out.
    owed = Payment.objects.filter(state__in=(PaymentState.DUE, PaymentState.FILED))
    return WHILE_OWED if owed.filter(visit__in=study.submissions.values("visit")).exists() else None


def _check_under_way(study: ProlificStudy) -> threading.Thread:
    """This process's one check of the study, which is started if there is none."""
    with _starting:
        if study.pk not in _checks or not _checks[study.pk].is_alive():
            _checks[study.pk] = threading.Thread(target=_check, args=[study], daemon=True)
            _checks[study.pk].start()
        return _checks[study.pk]


def _check(study: ProlificStudy) -> None:
    """Check the study in a thread. This spends nothing, so a worker may stop in the middle."""
    try:
        if not has_token():
            raise Refusal(NO_TOKEN)
        check(study)
    except ProlificFailure as failure:
        not_before = timezone.now() + timedelta(seconds=failure.wait_seconds)
        waiting = _jobs(str(study.pk)).filter(state=Job.State.QUEUED, due_at__lt=not_before)
        waiting.update(due_at=not_before)
    except Refusal as refusal:
        _note_problem(study, str(refusal))
    except Exception:
        logger.exception("The check of study %s failed.", study.pk)
        _note_problem(study, "An unexpected error stopped it. See the worker's log.")
    finally:
        connection.close()


def _jobs(subject: str) -> QuerySet[Job]:
    return Job.objects.filter(kind=POLL, subject=subject)
