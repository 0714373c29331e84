"""Reading a study from Prolific, and bringing the campaign and its ledger into line with it."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from acquisition.contributors.platforms import PROLIFIC
from acquisition.corpus.cleaning import printable
from acquisition.models import (
    Campaign,
    CampaignState,
    Payment,
    PaymentState,
    ProlificStudy,
    ProlificSubmission,
    Spending,
)
from acquisition.models.studies import POLL
from acquisition.prolific import statuses
from acquisition.prolific.client import ProlificClient
from acquisition.prolific.records import StudyCost, StudyRecord, SubmissionRecord
from acquisition.prolific.rules import StudyStatus
from acquisition.prolific.statuses import AT_WORK, ENDED
from acquisition.prolific.transport import ProlificFailure
from acquisition.services.campaigns.places import has_room, lock_campaign
from acquisition.services.campaigns.setup import close_campaign
from acquisition.services.payments.earnings import record_adjustment
from acquisition.services.studies.access import (
    TOKEN_VARIABLE,
    connect,
    find_study,
    has_token,
    submission_key,
)
from acquisition.services.studies.payments import add_absent_visit, follow_bonuses, record_rewards
from acquisition.services.studies.settlements import settle_from_record
from acquisition.services.visits.arrivals import person_digest
from acquisition.services.visits.submissions import Submission, apply_submissions
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.models import Job

ROW_FIELDS = ("visit_id", "reference", "status", "code_type", "completed_at", "return_requested")


@dataclass(frozen=True, slots=True)
class StudyReading:
    """All that Prolific said in one check. It holds people's ids, so it is never stored whole."""

    begun_at: datetime
    study: StudyRecord
    cost: StudyCost
    submissions: dict[str, SubmissionRecord]
    """By their keys."""


def check(study: ProlificStudy) -> StudyReading:
    with connect() as client:
        return sync(study, client)


def check_before_filing(campaign: Campaign) -> list[str]:
    """Learn of returns and payments first. Files work without Prolific, so this only warns."""
    try:
        if study := find_study(campaign):
            check(study)
    except Refusal as refusal:
        return [f"The study wasn't checked first, so make sure that nothing was paid. {refusal}"]
    return []


def sync(study: ProlificStudy, client: ProlificClient) -> StudyReading:
    """This also pauses a study whose campaign isn't open. A failure is noted on the study."""
    try:
        _store(study, reading := _read(study, client))
        follow_bonuses(study, client, reading.submissions, reading.cost.bonuses)
        settle_from_record(study, reading.submissions, reading.begun_at)
    except ProlificFailure as failure:
        note_problem(study, str(failure))
        schedule_poll(study)
        raise
    schedule_poll(study)
    return reading


def catch_up(study: ProlificStudy, client: ProlificClient) -> None:
    """A check after an action. If it fails, the action still stands, and a later check shows it."""
    with suppress(ProlificFailure):
        sync(study, client)


def note_problem(study: ProlificStudy, problem: str) -> None:
    study.problem = problem
    ProlificStudy.objects.filter(pk=study.pk).update(problem=problem)


def describe(study: ProlificStudy, record: StudyRecord) -> None:
    """Copy what Prolific says into `study`, without saving it."""
    study.prolific_id, study.status = record.id, record.status
    study.name, study.link = printable(record.name), printable(record.link)
    study.places, study.minutes, study.reward = record.places, round(record.minutes), record.reward
    study.signed_link = record.signed_link
    study.codes = {one.code: one.code_type[:40] for one in record.completion_codes if one.code}


def _read(study: ProlificStudy, client: ProlificClient) -> StudyReading:
    begun_at, record = timezone.now(), client.study(study.prolific_id)
    shut = Campaign.objects.filter(pk=study.campaign_id).exclude(state=CampaignState.OPEN)
    if record.status == StudyStatus.ACTIVE and shut.exists():
        # Whoever Prolific sends would be turned away.
        client.change_study(record.id, "PAUSE")
        record = client.study(record.id)
    listed = [] if record.status == StudyStatus.UNPUBLISHED else client.submissions(record.id)
    by_key = {submission_key(study.campaign, one.id): one for one in listed}
    return StudyReading(begun_at, record, client.cost(record.id), by_key)


@transaction.atomic
def _store(study: ProlificStudy, reading: StudyReading) -> None:
    lock_campaign(study.campaign_id)
    try:
        study.refresh_from_db()
    except ProlificStudy.DoesNotExist:
        raise Refusal("The study is no longer followed.") from None
    if study.checked_at and study.checked_at > reading.begun_at:
        return  # A later check has overtaken this one.
    if study.checked_at and not study.is_draft and reading.study.reward > study.reward:
        # Only an adjustment raises a published study's reward, and it reaches everyone.
        record_adjustment(study.campaign, reading.study.reward, study.currency)
    describe(study, reading.study)
    study.currency, study.cost = reading.cost.currency, reading.cost.total
    study.checked_at, study.problem = reading.begun_at, ""
    _store_submissions(study, reading.submissions)
    listed = [Submission(x.participant_id, x.id, x.status) for x in reading.submissions.values()]
    apply_submissions(
        study.campaign, listed, complete_at=reading.begun_at, study_id=study.prolific_id
    )
    record_rewards(study)
    at_work = study.submissions.filter(status__in=AT_WORK)
    if study.closes_campaign and not study.is_live and not at_work.exists():
        close_campaign(study.campaign)
        study.closes_campaign = False
    study.save()


def _store_submissions(study: ProlificStudy, listed: dict[str, SubmissionRecord]) -> None:
    visits = dict(study.campaign.visits.values_list("person", "id"))
    stored = {key: tuple(row) for key, *row in study.submissions.values_list("key", *ROW_FIELDS)}
    changed = []
    for key, record in listed.items():
        person = person_digest(study.campaign, PROLIFIC, record.participant_id)
        status = statuses.read_status(record.status)
        if status == statuses.APPROVED and person not in visits:
            visits[person] = add_absent_visit(study, record).pk
        visit = visits.get(person)
        row = (
            visit,
            record.id if status == statuses.AWAITING and not visit else "",
            status,
            study.codes.get(record.study_code, ""),
            record.completed_at,
            record.return_requested is not None,
        )
        if row != stored.get(key):
            values = dict(zip(ROW_FIELDS, row, strict=True))
            changed.append(ProlificSubmission(study=study, key=key, **values))
    ProlificSubmission.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["study", "key"], update_fields=ROW_FIELDS
    )
    study.submissions.filter(key__in=stored.keys() - listed.keys()).delete()


WHILE_BUSY, WHILE_QUIET = timedelta(seconds=20), timedelta(minutes=1)
WHILE_OWED = timedelta(hours=1)


def schedule_poll(study: ProlificStudy) -> None:
    """Ask for the next check, unless the study is over and nothing is left to follow."""
    if interval := _interval(study):
        title = f"Check {study.campaign.name} on Prolific"
        submit(POLL, study.pk, title, delay=interval)


def lacks_poll(study: ProlificStudy) -> bool:
    """Whether a check is needed and none is coming, as after its job was cancelled."""
    coming = Job.objects.filter(kind=POLL, subject=str(study.pk), state__in=Job.ACTIVE)
    return _interval(study) is not None and not coming.exists()


def _interval(study: ProlificStudy) -> timedelta | None:
    if study.status in study.RECRUITING:
        return WHILE_BUSY
    undecided = study.submissions.exclude(status__in=ENDED)
    about_to_change = undecided.filter(Q(status__in=AT_WORK) | Q(return_requested=True))
    if about_to_change.exists() or study.spendings.filter(state__in=Spending.UNSETTLED).exists():
        return WHILE_BUSY
    # A draft may be published on Prolific's own pages.
    if study.is_draft or study.is_live or undecided.exists():
        return WHILE_QUIET
    # An owner may paste a file there, or approve a submission that timed out.
    owed = Payment.objects.filter(state__in=(PaymentState.DUE, PaymentState.FILED))
    return WHILE_OWED if owed.filter(visit__in=study.submissions.values("visit")).exists() else None


PATIENCE_SECONDS = 1.0
"""How long other jobs may be kept waiting. A slower check goes on beside them."""
NEWCOMERS_PATIENCE_SECONDS = 4.0
SHORTEST_GAP = timedelta(seconds=1)
"""Between the checks that newcomers cause, however many of them come."""
NO_TOKEN = f"The worker has no {TOKEN_VARIABLE}. Start it again with the token."

logger = logging.getLogger(__name__)
_checks: dict[int, threading.Thread] = {}
_starting = threading.Lock()


def poll(job: Job, report: Progress) -> Store:
    """Only the latest of a study's jobs stays in the list. A failure is shown with the study."""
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
    """For a newcomer who finds the campaign full.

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


def _check_under_way(study: ProlificStudy) -> threading.Thread:
    """This process's one check of the study, which is started if there is none."""
    with _starting:
        if study.pk not in _checks or not _checks[study.pk].is_alive():
            _checks[study.pk] = threading.Thread(target=_check, args=[study], daemon=True)
            _checks[study.pk].start()
        return _checks[study.pk]


def _check(study: ProlificStudy) -> None:
    """A check spends nothing, so a worker that stops in the middle of one loses nothing."""
    try:
        if not has_token():
            raise Refusal(NO_TOKEN)
        check(study)
    except ProlificFailure as failure:
        not_before = timezone.now() + timedelta(seconds=failure.wait_seconds)
        waiting = _jobs(str(study.pk)).filter(state=Job.State.QUEUED, due_at__lt=not_before)
        waiting.update(due_at=not_before)
    except Refusal as refusal:
        note_problem(study, str(refusal))
    except Exception:
        logger.exception("The check of study %s failed.", study.pk)
        note_problem(study, "An unexpected error stopped it. See the worker's log.")
    finally:
        connection.close()


def _jobs(subject: str) -> QuerySet[Job]:
    return Job.objects.filter(kind=POLL, subject=subject)
