"""Reading a study from Prolific, and bringing the campaign and its ledger into line with it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db import transaction
from django.utils import timezone

from acquisition.campaigns import statuses
from acquisition.campaigns.arrivals import person_digest
from acquisition.campaigns.earnings import record_adjustment
from acquisition.campaigns.ledger import payments_of
from acquisition.campaigns.places import lock_campaign
from acquisition.campaigns.platforms import PROLIFIC
from acquisition.campaigns.setting_up import close_campaign
from acquisition.campaigns.submissions import Submission, apply_submissions
from acquisition.corpus.cleaning import printable
from acquisition.models import Campaign, Payment, ProlificStudy, ProlificSubmission
from acquisition.prolific.calling import ProlificFailure
from acquisition.prolific.client import ProlificClient
from acquisition.prolific.records import StudyCost, StudyRecord, SubmissionRecord
from acquisition.prolific.rules import StudyStatus
from acquisition.services.studies.access import connect, submission_key
from acquisition.services.studies.scheduling import AT_WORK, schedule_poll
from acquisition.services.studies.settling import settle_from_record
from loomcore.refusal import Refusal

REST_OF_REWARD = "rest of the reward"
ROW_FIELDS = ("visit_id", "reference", "status", "code_type", "completed_at", "return_requested")


@dataclass(frozen=True, slots=True)
class StudyReading:
    """All that Prolific said in one check. It holds people's ids, so it is never stored whole."""

    begun_at: datetime
    study: StudyRecord
    cost: StudyCost | None
    """Read only when it may have changed."""
    submissions: dict[str, SubmissionRecord]
    """By their keys."""


def check(study: ProlificStudy) -> StudyReading:
    with connect() as client:
        return sync(study, client)


def sync(study: ProlificStudy, client: ProlificClient) -> StudyReading:
    """This also pauses a study whose campaign isn't open. A failure is noted on the study."""
    try:
        _store(study, reading := _read(study, client))
        settle_from_record(study, client, reading.submissions, reading.begun_at)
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
    shut = Campaign.objects.filter(pk=study.campaign_id).exclude(state=Campaign.State.OPEN)
    if record.status == StudyStatus.ACTIVE and shut.exists():
        # Whoever Prolific sends would be turned away.
        client.change_study(record.id, "PAUSE")
        record = client.study(record.id)
    listed = [] if record.status == StudyStatus.UNPUBLISHED else client.submissions(record.id)
    by_key = {submission_key(study.campaign, one.id): one for one in listed}
    is_priced = study.checked_at and (study.places, study.reward) == (record.places, record.reward)
    cost = None if is_priced and not study.is_draft else client.cost(record.id)
    return StudyReading(begun_at, record, cost, by_key)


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
    if reading.cost:
        study.currency, study.cost = reading.cost.currency, reading.cost.total
    study.checked_at, study.problem = reading.begun_at, ""
    _store_submissions(study, reading.submissions)
    _apply(study, reading)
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
        visit = visits.get(person_digest(study.campaign, PROLIFIC, record.participant_id))
        status = statuses.read_status(record.status)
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


def _apply(study: ProlificStudy, reading: StudyReading) -> None:
    rewards = payments_of(study.campaign).filter(bonus="")
    other_amounts = rewards.exclude(amount=study.reward, currency=study.currency)
    unpaid = list(other_amounts.exclude(state=Payment.State.PAID).values_list("id", flat=True))
    listed = [Submission(x.participant_id, x.id, x.status) for x in reading.submissions.values()]
    apply_submissions(
        study.campaign, listed, complete_at=reading.begun_at, study_id=study.prolific_id
    )
    newly_paid = rewards.filter(pk__in=unpaid, state=Payment.State.PAID)
    for reward in newly_paid.select_related("visit__wording"):
        _record_as_paid(reward, study.reward, study.currency)


def _record_as_paid(reward: Payment, amount: Decimal, currency: str) -> None:
    """Prolific pays the study's reward. If the person was promised more, the rest stays due."""
    if reward.currency == currency and reward.amount > amount:
        if reward.amount > Decimal(reward.visit.wording.terms["amount"]):
            return  # An owner has recorded an adjustment, which Prolific pays on top.
        rest = {"amount": reward.amount - amount, "currency": currency}
        Payment.objects.get_or_create(visit_id=reward.visit_id, bonus=REST_OF_REWARD, defaults=rest)
    reward.amount, reward.currency = amount, currency
    reward.save(update_fields=["amount", "currency"])
