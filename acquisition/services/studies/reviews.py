"""Approving and rejecting submissions, and asking people to return theirs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from acquisition.corpus.cleaning import one_line, printable
from acquisition.models import (
    Campaign,
    Payment,
    PaymentState,
    ProlificStudy,
    ProlificSubmission,
    SpendingKind,
    VisitState,
)
from acquisition.prolific import rules
from acquisition.prolific.client import ProlificClient
from acquisition.prolific.rules import MOST_APPROVALS, CodeType
from acquisition.prolific.statuses import AWAITING
from acquisition.prolific.transport import NotDone, ResultUnknown
from acquisition.services.campaigns.costs import money
from acquisition.services.payments.earnings import REST_OF_REWARD
from acquisition.services.payments.ledger import payable, payments_of
from acquisition.services.studies.access import connect, study_of, submission_key
from acquisition.services.studies.checks import catch_up, sync
from acquisition.services.studies.snapshots import StudySnapshot
from acquisition.services.studies.spendings import MOST_NAMED, Charge, Quote, next_turn
from loomcore.messages.refusal import Refusal, unknown
from loomcore.messages.wording import counted

BEING_APPROVED, IN_A_FILE = "An approval has been sent", "In an approval file"


@dataclass(frozen=True, slots=True)
class SubmissionUnderReview:
    submission: ProlificSubmission
    reward: Payment | None
    doubt: str
    """Why the submission is approved only by name, or "" if its reward is simply due."""

    @property
    def is_on_its_way(self) -> bool:
        return self.doubt in (BEING_APPROVED, IN_A_FILE)


def under_review(study: ProlificStudy) -> list[SubmissionUnderReview]:
    """The submissions that await review, with the nearest deadline first."""
    rows = study.submissions.filter(status=AWAITING).select_related("visit__contributor")
    unpaid = payments_of(study.campaign).filter(bonus="").exclude(state=PaymentState.PAID)
    rewards = {reward.visit_id: reward for reward in unpaid}
    approvals = study.unsettled.filter(kind=SpendingKind.APPROVAL)
    sent = {key for spending in approvals for key in spending.goal}
    found = []
    for row in rows.order_by("completed_at", "id"):
        reward = rewards.get(row.visit_id or 0)
        doubt = BEING_APPROVED if row.key in sent else _doubt(study.campaign, row, reward)
        found.append(SubmissionUnderReview(row, reward, doubt))
    return found


def quote_approval(campaign: Campaign, names: Collection[str] = ()) -> Quote:
    """Quote the approval of the named submissions, or else of all whose reward is due."""
    with connect() as client:
        snapshot = sync(study := study_of(campaign), client)
        turn = next_turn(study, SpendingKind.APPROVAL)
        waiting = [x for x in under_review(study) if x.submission.key in snapshot.submissions]
        chosen = _named(waiting, snapshot, names) if names else [x for x in waiting if not x.doubt]
        if not chosen:
            by_name = f" Review the other {len(waiting):,} one by one." if waiting else ""
            raise Refusal(f"No submission with a reward due awaits review.{by_name}")
        starts = range(0, len(chosen), MOST_APPROVALS)
        charges = [_charge(study, chosen[x : x + MOST_APPROVALS], snapshot, client) for x in starts]
    rewards = f"{counted(len(chosen), 'reward')} of {money(study.reward, study.currency)}"
    notes = [
        "An approval is final. It is paid from the money that was set aside for the study.",
        *_other_amounts(study, chosen),
        *_still_flagged(campaign, chosen),
        *(f"{one.submission}: {one.doubt}." for one in chosen if one.doubt),
    ]
    if len(chosen) <= MOST_NAMED:
        rewards += f", for {', '.join(str(one.submission) for one in chosen)}"
    action = f"Approve {counted(len(chosen), 'submission')}"
    lines = [(rewards, len(chosen) * study.reward)]
    return Quote(study, SpendingKind.APPROVAL, turn, action, lines, charges, notes)


def ask_to_return(campaign: Campaign, name: str, reason: str) -> str:
    if not (reason := one_line(reason)):
        raise Refusal("Give a reason. Prolific puts it in its message to them.")
    with connect() as client:
        snapshot = sync(study := study_of(campaign), client)
        submission = _only(study, snapshot, name)
        row = study.submissions.filter(pk=submission.pk)
        if not row.filter(return_requested=False).update(return_requested=True):
            raise Refusal(f"{submission} has already been asked to return it.")
        try:
            client.ask_to_return(snapshot.submissions[submission.key].id, reason)
        except NotDone:
            row.update(return_requested=False)
            raise
        except ResultUnknown:
            sync(study, client)
            if not row.filter(return_requested=True).exists():
                raise
    return f"Asked {submission} to return their submission. Its deadline still runs."


def check_rejection(category: str, message: str) -> None:
    if category not in rules.REJECTION_CATEGORIES:
        raise unknown("category", category, rules.REJECTION_CATEGORIES)
    if (length := len(one_line(message))) < rules.SHORTEST_REJECTION:
        raise Refusal(
            f"The message has {counted(length, 'character')}. Prolific wants at least "
            f"{rules.SHORTEST_REJECTION}, so that the person learns why."
        )


def reject(campaign: Campaign, name: str, category: str, message: str) -> str:
    check_rejection(category, message)
    with connect() as client:
        snapshot = sync(study := study_of(campaign), client)
        submission = _only(study, snapshot, name)
        client.reject(snapshot.submissions[submission.key].id, category, printable(message))
        catch_up(study, client)
    return f"Rejected {submission}. They get no reward, and their work is left out."


def _doubt(campaign: Campaign, row: ProlificSubmission, reward: Payment | None) -> str:
    if reward and reward.state == PaymentState.FILED:
        return IN_A_FILE
    if not row.visit:
        return "Did not consent" if row.code_type == CodeType.NO_CONSENT else "Never started here"
    if not reward:
        is_finished = row.visit.state != VisitState.WORKING
        return "Has no unpaid reward here" if is_finished else "Did not finish here"
    if row.visit.session_id and submission_key(campaign, row.visit.session_id) != row.key:
        return "Finished here under another submission"
    if reward.state == PaymentState.WITHHELD and row.visit.state == VisitState.FAILED:
        return "Failed the attention checks"
    if reward.state != PaymentState.DUE:
        return f"Their reward is {reward.get_state_display().lower()}"
    return "Asked to return it" if row.return_requested else ""


def _named(
    waiting: list[SubmissionUnderReview], snapshot: StudySnapshot, names: Iterable[str]
) -> list[SubmissionUnderReview]:
    """Find each submission by its key, its id, or the person's id or reference."""
    by_name: dict[str, list[SubmissionUnderReview]] = defaultdict(list)
    for one in waiting:
        row = one.submission
        if record := snapshot.submissions.get(row.key):
            pseudonym = row.visit.contributor.pseudonym if row.visit else row.key
            for name in {row.key, record.id, record.participant_id, pseudonym}:
                by_name[name].append(one)
    chosen = {}
    for name in names:
        if not (found := by_name.get(name.strip())):
            raise Refusal(f'No submission "{name}" awaits review. It may have been decided.')
        if len(found) > 1:
            raise Refusal(f"{name} has several submissions. Give the submission's id.")
        if found[0].is_on_its_way:
            raise Refusal(f"{found[0].submission}: {found[0].doubt}. A payment takes one way only.")
        chosen[found[0].submission.key] = found[0]
    return list(chosen.values())


def _only(study: ProlificStudy, snapshot: StudySnapshot, name: str) -> ProlificSubmission:
    return _named(under_review(study), snapshot, [name])[0].submission


def _charge(
    study: ProlificStudy,
    batch: list[SubmissionUnderReview],
    snapshot: StudySnapshot,
    client: ProlificClient,
) -> Charge:
    keys = [one.submission.key for one in batch]
    ids = [snapshot.submissions[key].id for key in keys]
    rewards = [one.reward.pk for one in batch if one.reward]
    due = payable(study.campaign, bonus=False).filter(pk__in=rewards).values_list("id", flat=True)
    price = client.price(study.reward, len(batch))
    return Charge(len(batch), price, keys, lambda to: to.approve(ids), sorted(due))


def _other_amounts(study: ProlificStudy, chosen: list[SubmissionUnderReview]) -> list[str]:
    notes = []
    promised = Counter((x.reward.amount, x.reward.currency) for x in chosen if x.reward)
    for (amount, currency), number in sorted(promised.items()):
        if (amount, currency) != (study.reward, study.currency):
            is_more = currency == study.currency and amount > study.reward
            rest = f' What is missing becomes due, as the bonus "{REST_OF_REWARD}".' * is_more
            notes.append(
                f"The campaign promised {money(amount, currency)} to {number:,} of them, but "
                f"Prolific pays the study's reward, and the ledger will say so.{rest}"
            )
    return notes


def _still_flagged(campaign: Campaign, chosen: list[SubmissionUnderReview]) -> list[str]:
    answers = campaign.assignments.filter(reviewed=False, included=True).exclude(flags=[])
    flagged = set(answers.values_list("visit", flat=True))
    number = sum(one.submission.visit_id in flagged for one in chosen)
    return [f"Flagged answers of {number:,} of them have not been reviewed."] if number else []
