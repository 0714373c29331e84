"""Applying Prolific's list of submissions, from its API or its export, to a campaign's visits."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from django.db import transaction

from acquisition.contributors.platforms import PROLIFIC
from acquisition.corpus.cleaning import printable
from acquisition.models import Campaign, PaymentState, Visit, VisitState
from acquisition.prolific import statuses
from acquisition.prolific.statuses import APPROVED, AWAITING, NO_SUBMISSION, STAGES, SUBMITTED
from acquisition.services.campaigns.places import lock_campaign
from acquisition.services.payments.ledger import payments_of
from acquisition.services.visits.arrivals import PROLIFIC_ID, person_digest
from acquisition.services.visits.exclusions import follow_visits
from loomcore.files.sources import Source
from loomcore.files.tables import read_table
from loomcore.messages.wording import counted

NO_WORK = "Submitted on Prolific, but did not finish here. Ask them what happened."
NOT_SUBMITTED = "Finished here, but {status} on Prolific. Pay them there by hand."
NOT_LISTED = (
    "Finished here, but not in this list. Check that it is new and of this study. "
    "If it was a test, mark it as one."
)
OTHER_SESSION = "Finished here under another submission's id. Check before paying again."
STILL_AWAITING = "In an approval file, but still awaiting review. Paste that file into Prolific."
OUTDATED = "Known to be {status} since this list was made. Nothing was changed for them."
CHANGES = {
    Visit.LeftOut.TEST: "No submission of the study, so now a test, with no place and no pay.",
    Visit.LeftOut.WITHDRAWN: "Returned on Prolific. Their work is left out, and they get no pay.",
    Visit.LeftOut.REJECTED: "Rejected on Prolific. Their work is left out, and they get no pay.",
    Visit.LeftOut.SCREENED_OUT: "Screened out. Their work is left out, and they get no reward.",
    "": "No longer left out. Their work counts again.",
}
COLUMNS = ("participant_id", "status")


@dataclass(frozen=True, slots=True)
class Submission:
    participant_id: str
    submission_id: str
    """The link's SESSION_ID. It may be empty."""
    status: str
    """The status, in any of Prolific's spellings."""
    started_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Reconciliation:
    rows: int
    paid: int
    differences: dict[str, list[str]]
    """What is amiss and what to do, with the ids of the people concerned."""
    changes: dict[str, list[str]]
    """Whose work has now been left out or taken back, and why."""

    def __str__(self) -> str:
        amiss = sum(map(len, self.differences.values()))
        return f"{counted(self.rows, 'submission')}: {self.paid:,} paid, {amiss:,} to look into."


@transaction.atomic
def apply_submissions(
    campaign: Campaign,
    submissions: Iterable[Submission],
    *,
    complete_at: datetime | None = None,
    study_id: str = "",
) -> Reconciliation:
    """Store each person's status, and let their work, places and pay follow it.

    `complete_at` says that these are all submissions of `study_id`, fetched from that moment on.
    Without it, the list may be old or cut short, so it never takes a status back a stage.
    """
    submissions = [replace(one, status=statuses.read_status(one.status)) for one in submissions]
    lock_campaign(campaign.pk)
    on_prolific = campaign.visits.filter(contributor__platform=PROLIFIC).order_by("id")
    visits = {visit.person: visit for visit in on_prolific.select_related("contributor")}
    listed = {
        person: own
        for person, own in _by_person(campaign, submissions).items()
        if person not in visits or not _worked_elsewhere(visits[person], own, study_id)
    }
    chosen = {person: _chosen(own, visits.get(person)) for person, own in listed.items()}
    news = {
        visits[person]: one.status
        for person, one in chosen.items()
        if person in visits and _is_news(visits[person], one, listed[person], bool(complete_at))
    }
    studies = {study_id} if study_id else {visits[x].study_id for x in listed if x in visits}
    unlisted = [visit for person, visit in visits.items() if person not in listed]
    starts = (one.started_at for one in submissions if one.started_at)
    if until := complete_at or max(starts, default=None):
        strays = (x for x in unlisted if _is_no_submission(x, until, studies, bool(complete_at)))
        news |= dict.fromkeys(strays, NO_SUBMISSION)
    changes = _store(campaign, news)

    rewards = dict(payments_of(campaign).filter(bonus="").values_list("visit", "state"))
    differences, paid = defaultdict(list), 0
    for person, submission in chosen.items():
        visit = visits.get(person)
        reward = rewards.get(visit.pk, "") if visit else ""
        paid += reward == PaymentState.PAID
        if difference := _difference(submission, visit, reward):
            differences[difference].append(submission.participant_id)
    for visit in unlisted:
        of_this_study = not study_id or visit.study_id in ("", study_id)
        if of_this_study and visit.pk in rewards and not visit.left_out and not visit.erased:
            differences[NOT_LISTED].append(visit.contributor.payee)
    return Reconciliation(len(submissions), paid, dict(differences), changes)


def reconcile(campaign: Campaign, export: Source) -> Reconciliation:
    """Apply Prolific's export of a study. Only the status is kept: demographics are never read."""
    return apply_submissions(campaign, _read_export(export))


def _by_person(campaign: Campaign, submissions: list[Submission]) -> dict[str, list[Submission]]:
    listed = defaultdict(list)
    for submission in submissions:
        listed[person_digest(campaign, PROLIFIC, submission.participant_id)].append(submission)
    return listed


def _worked_elsewhere(visit: Visit, own: list[Submission], study_id: str) -> bool:
    """Whether these submissions say nothing about the person's work here.

    Whoever takes a campaign's second study too is turned away, and returns that submission.
    """
    if any(one.status == APPROVED for one in own):
        return False
    if study_id and visit.study_id:
        return visit.study_id != study_id
    is_real = PROLIFIC_ID.fullmatch(visit.session_id)
    return bool(is_real) and all(one.submission_id not in ("", visit.session_id) for one in own)


def _chosen(own: list[Submission], visit: Visit | None) -> Submission:
    """The one of a person's submissions that counts: a submitted one, the visit's, or the last."""

    def weight(submission: Submission) -> tuple[bool, bool, bool, float]:
        status, start = submission.status, submission.started_at
        is_own = visit is not None and visit.session_id == submission.submission_id
        return status == APPROVED, status in SUBMITTED, is_own, start.timestamp() if start else 0

    return max(reversed(own), key=weight)


def _is_news(visit: Visit, chosen: Submission, own: list[Submission], is_current: bool) -> bool:
    known, status = visit.platform_status, chosen.status
    if status == known:
        return False
    if STAGES.get(status, 0) >= STAGES.get(known, 0):
        return True
    # Prolific passes through words such as PROCESSING, which must not undo a return.
    knows_as_much = is_current or known in (one.status for one in own)
    return status in STAGES and knows_as_much


def _is_no_submission(visit: Visit, until: datetime, studies: set[str], is_complete: bool) -> bool:
    """Whether a list that reaches to `until` and lacks the visit shows it to be a test.

    Rows can be deleted from a file, so there the session's id must also be none of Prolific's.
    """
    if visit.platform_status or visit.started_at >= until or visit.study_id not in {"", *studies}:
        return False
    is_made_up = bool(visit.session_id) and not PROLIFIC_ID.fullmatch(visit.session_id)
    return is_made_up or (is_complete and bool(visit.study_id))


def _store(campaign: Campaign, news: dict[Visit, str]) -> dict[str, list[str]]:
    """Store the new statuses, and return the people whose work is now left out or taken back."""
    if not news:
        return {}
    by_id = {visit.pk: visit for visit in news}
    for status in set(news.values()):
        ids = [visit.pk for visit, new in news.items() if new == status]
        campaign.visits.filter(pk__in=ids).update(platform_status=status)
    follow_visits(campaign, list(by_id))
    changes = defaultdict(list)
    for pk, left_out in campaign.visits.filter(pk__in=by_id).values_list("id", "left_out"):
        visit = by_id[pk]
        if left_out != visit.left_out and not visit.erased:
            changes[CHANGES[left_out]].append(visit.contributor.payee)
        visit.platform_status, visit.left_out = news[visit], left_out
    return {change: sorted(people) for change, people in changes.items()}


def _difference(submission: Submission, visit: Visit | None, reward: str) -> str:
    status, session = submission.status, submission.submission_id
    if visit and status != visit.platform_status:
        return OUTDATED.format(status=visit.platform_status.lower()) if status in STAGES else ""
    if not visit or visit.state == VisitState.WORKING:
        return NO_WORK if status in SUBMITTED else ""
    if session and visit.session_id not in ("", session):
        return OTHER_SESSION
    if status not in SUBMITTED and reward in (PaymentState.DUE, PaymentState.FILED):
        return NOT_SUBMITTED.format(status=status.lower())
    return STILL_AWAITING if (status, reward) == (AWAITING, PaymentState.FILED) else ""


def _read_export(export: Source) -> list[Submission]:
    table = read_table(export, COLUMNS)
    table.require(*COLUMNS)
    submissions = []
    for place, cells in table.rows(*COLUMNS, "submission_id", "started_at"):
        person, status, session, start = map(printable, cells)
        if not person or not status:
            raise place.refusal("The participant id or the status is empty. Export it again.")
        submissions.append(Submission(person, session, status, _moment(start)))
    return submissions


def _moment(written: str) -> datetime | None:
    """Read one of Prolific's ISO times, or return None if a spreadsheet has rewritten it."""
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
