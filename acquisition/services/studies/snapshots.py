"""Reading a study from Prolific, and bringing the campaign and its ledger into line with it."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from acquisition.contributors.platforms import PROLIFIC
from acquisition.corpus.cleaning import printable
from acquisition.models import Campaign, CampaignState, ProlificStudy, ProlificSubmission
from acquisition.prolific import statuses
from acquisition.prolific.client import ProlificClient
from acquisition.prolific.records import StudyCost, StudyRecord, SubmissionRecord
from acquisition.prolific.rules import StudyStatus
from acquisition.services.campaigns.places import lock_campaign
from acquisition.services.campaigns.setup import close_campaign
from acquisition.services.payments.earnings import record_adjustment
from acquisition.services.studies.access import submission_key
from acquisition.services.studies.payments import add_absent_visit, record_rewards
from acquisition.services.visits.arrivals import person_digest
from acquisition.services.visits.submissions import Submission, apply_submissions
from loomcore.messages.refusal import Refusal

ROW_FIELDS = ("visit_id", "reference", "status", "code_type", "completed_at", "return_requested")


@dataclass(frozen=True, slots=True)
class StudySnapshot:
    """All that Prolific said in one check. It holds people's ids, so it is never stored whole."""

    begun_at: datetime
    study: StudyRecord
    cost: StudyCost
    submissions: dict[str, SubmissionRecord]
    """The submissions, by their keys."""


def read_snapshot(study: ProlificStudy, client: ProlificClient) -> StudySnapshot:
    begun_at, record = timezone.now(), client.study(study.prolific_id)
    shut = Campaign.objects.filter(pk=study.campaign_id).exclude(state=CampaignState.OPEN)
    if record.status == StudyStatus.ACTIVE and shut.exists():
        # Whoever Prolific sends would be turned away.
        client.change_study(record.id, "PAUSE")
        record = client.study(record.id)
    listed = [] if record.status == StudyStatus.UNPUBLISHED else client.submissions(record.id)
    by_key = {submission_key(study.campaign, one.id): one for one in listed}
    return StudySnapshot(begun_at, record, client.cost(record.id), by_key)


@transaction.atomic
def store_snapshot(study: ProlificStudy, snapshot: StudySnapshot) -> None:
    lock_campaign(study.campaign_id)
    try:
        study.refresh_from_db()
    except ProlificStudy.DoesNotExist:
        raise Refusal("The study is no longer followed.") from None
    if study.checked_at and study.checked_at > snapshot.begun_at:
        return  # A later check has overtaken this one.
    if study.checked_at and not study.is_draft and snapshot.study.reward > study.reward:
        # Only an adjustment raises a published study's reward, and it reaches everyone.
        record_adjustment(study.campaign, snapshot.study.reward, study.currency)
    copy_record(study, snapshot.study)
    study.currency, study.cost = snapshot.cost.currency, snapshot.cost.total
    study.checked_at, study.problem = snapshot.begun_at, ""
    _store_submissions(study, snapshot.submissions)
    listed = [Submission(x.participant_id, x.id, x.status) for x in snapshot.submissions.values()]
    apply_submissions(
        study.campaign, listed, complete_at=snapshot.begun_at, study_id=study.prolific_id
    )
    record_rewards(study)
    at_work = study.submissions.filter(status__in=statuses.AT_WORK)
    if study.closes_campaign and not study.is_live and not at_work.exists():
        close_campaign(study.campaign)
        study.closes_campaign = False
    study.save()


def copy_record(study: ProlificStudy, record: StudyRecord) -> None:
    """Copy what Prolific says into `study`, without saving it."""
    study.prolific_id, study.status = record.id, record.status
    study.name, study.link = printable(record.name), printable(record.link)
    study.places, study.minutes, study.reward = record.places, round(record.minutes), record.reward
    study.signed_link = record.signed_link
    study.codes = {one.code: one.code_type[:40] for one in record.completion_codes if one.code}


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
