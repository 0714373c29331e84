"""Reading a study from Prolific, and bringing the campaign and its ledger into line with it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from acquisition.contributors.platforms import PROLIFIC
from acquisition.corpus.cleaning import printable
from acquisition.models import Campaign, CampaignState, ProlificStudy, ProlificSubmission
from acquisition.prolific import statuses
from acquisition.prolific.calling import ProlificFailure
from acquisition.prolific.client import ProlificClient
from acquisition.prolific.records import StudyCost, StudyRecord, SubmissionRecord
from acquisition.prolific.rules import StudyStatus
from acquisition.prolific.statuses import AT_WORK
from acquisition.services.campaigns.arrivals import person_digest
from acquisition.services.campaigns.earnings import record_adjustment
from acquisition.services.campaigns.places import lock_campaign
from acquisition.services.campaigns.setting_up import close_campaign
from acquisition.services.campaigns.submissions import Submission, apply_submissions
from acquisition.services.studies.access import connect, find_study, submission_key
from acquisition.services.studies.accounting import add_absent_visit, follow_bonuses, record_rewards
from acquisition.services.studies.scheduling import schedule_poll
from acquisition.services.studies.settling import settle_from_record
from loomcore.messages.refusal import Refusal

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
