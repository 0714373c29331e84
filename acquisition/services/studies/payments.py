"""Bringing the ledger and the attempts to spend into line with what Prolific shows as paid."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime
from decimal import Decimal

from django.db import transaction
from django.db.models import QuerySet, Sum

from acquisition.contributors.platforms import PROLIFIC
from acquisition.models import (
    Campaign,
    Contributor,
    Payment,
    PaymentState,
    ProlificStudy,
    Spending,
    SpendingKind,
    SpendingState,
    Visit,
    VisitState,
)
from acquisition.models.contributors import new_pseudonym
from acquisition.prolific import statuses
from acquisition.prolific.client import ProlificClient
from acquisition.prolific.records import SubmissionRecord
from acquisition.services.campaigns.places import lock_campaign
from acquisition.services.campaigns.wordings import present_wording
from acquisition.services.payments.earnings import REST_OF_REWARD
from acquisition.services.payments.ledger import settle_sent
from acquisition.services.visits.arrivals import person_digest

PAID_ELSEWHERE = "paid on Prolific"
"""The name of bonuses that the ledger didn't ask for. An owner's names have no capitals."""

Listed = Mapping[str, SubmissionRecord]
"""A study's submissions, by their keys."""


def payments_in(study: ProlificStudy) -> QuerySet[Payment]:
    """The payments of the people whose visit here was under this study."""
    return Payment.objects.filter(
        visit__in=study.submissions.values("visit"), visit__study_id__in=("", study.prolific_id)
    )


def add_absent_visit(study: ProlificStudy, record: SubmissionRecord) -> Visit:
    """Add a visit with no id, to hold what Prolific paid to someone who never consented here."""
    campaign, name = study.campaign, new_pseudonym()
    nameless = Contributor.objects.create(
        platform=PROLIFIC, platform_id=f"{Contributor.ERASED}{name}", pseudonym=name
    )
    return campaign.visits.create(
        contributor=nameless,
        person=_person(campaign, record),
        study_id=study.prolific_id,
        wording=present_wording(campaign),
        erased=True,
        task_count=0,
    )


def record_rewards(study: ProlificStudy) -> None:
    """Set approved rewards to what Prolific paid. If more was promised, the rest stays due."""
    paid = payments_in(study).filter(bonus="", visit__platform_status=statuses.APPROVED)
    others = paid.exclude(amount=study.reward, currency=study.currency)
    for reward in others.select_related("visit"):
        is_alike = reward.currency == study.currency
        amount = max(study.reward, reward.adjusted_to) if is_alike else study.reward
        if is_alike and reward.amount > amount and reward.visit.state != VisitState.WORKING:
            rest = {"amount": reward.amount - amount, "currency": study.currency}
            reward.visit.payments.get_or_create(bonus=REST_OF_REWARD, defaults=rest)
        if not is_alike or reward.amount != amount:
            reward.amount, reward.currency = amount, study.currency
            reward.save(update_fields=["amount", "currency"])


def follow_bonuses(
    study: ProlificStudy, client: ProlificClient, listed: Listed, total: Decimal
) -> None:
    """Read people's bonuses if Prolific's `total` shows new ones. Each person takes a call."""
    if total != study.bonuses and unexplained(study, total):
        read_bonuses(study, client, listed, listed)
        ProlificStudy.objects.filter(pk=study.pk).update(bonuses=total)
        study.bonuses = total
    elif total > _sum_of_bonuses(study, PaymentState.PAID):
        read_bonuses(study, client, listed, awaiting_bonuses(study))


def unexplained(study: ProlificStudy, total: Decimal) -> Decimal:
    """The part of Prolific's sum of bonuses that the ledger has neither sent nor recorded."""
    return max(total - _sum_of_bonuses(study, PaymentState.SENT, PaymentState.PAID), Decimal(0))


def awaiting_bonuses(study: ProlificStudy) -> list[str]:
    """The keys of the submissions whose people's bonuses were sent, and haven't shown yet."""
    sent = payments_in(study).exclude(bonus="").filter(state=PaymentState.SENT)
    rows = study.submissions.filter(visit__in=sent.values("visit"))
    return list(rows.values_list("key", flat=True))


def read_bonuses(
    study: ProlificStudy, client: ProlificClient, listed: Listed, keys: Collection[str]
) -> None:
    """Record the bonuses of these submissions' people."""
    people = {listed[key].participant_id for key in keys if key in listed}
    records = [one for one in listed.values() if one.participant_id in people]
    shown: dict[str, Decimal] = defaultdict(Decimal)
    for record, paid in zip(records, client.bonuses_paid([x.id for x in records]), strict=True):
        shown[record.participant_id] += paid
    one_each = {record.participant_id: record for record in records}
    _record_bonuses(study, {one_each[x]: paid for x, paid in shown.items() if paid})


def settle_from_record(study: ProlificStudy, listed: Listed, read_at: datetime) -> None:
    """Settle the attempts whose result Prolific now shows.

    A bonus that doesn't show is left to an owner, as only a bonus could be paid twice.
    """
    for spending in study.unsettled:
        if _shows(spending, study, listed):
            settle(spending, done=True)
        elif spending.kind != SpendingKind.BONUSES and read_at > spending.shows_by:
            settle(spending, done=False)


@transaction.atomic
def settle(spending: Spending, *, done: bool, by: str = "") -> bool:
    """Record the result, or return False if it is settled. What wasn't paid is due again."""
    campaign = spending.study.campaign
    lock_campaign(campaign.pk)
    unsettled = Spending.objects.filter(pk=spending.pk, state__in=Spending.UNSETTLED)
    is_partly = spending.payments.filter(state=PaymentState.PAID).exists()
    not_done = SpendingState.PARTLY if is_partly else SpendingState.FAILED
    if not unsettled.update(state=SpendingState.DONE if done else not_done, settled_by=by):
        return False
    # A reward becomes paid by its submission's status alone.
    paid = done and spending.kind == SpendingKind.BONUSES
    settle_sent(campaign, list(spending.payments.values_list("id", flat=True)), paid=paid)
    return True


def _sum_of_bonuses(study: ProlificStudy, *states: str) -> Decimal:
    bonuses = payments_in(study).exclude(bonus="").filter(state__in=states)
    return round(bonuses.aggregate(sum=Sum("amount"))["sum"] or Decimal(0), 2)


@transaction.atomic
def _record_bonuses(study: ProlificStudy, shown: dict[SubmissionRecord, Decimal]) -> None:
    campaign, paid = study.campaign, []
    lock_campaign(campaign.pk)
    people = {_person(campaign, record): record for record in shown}
    found = campaign.visits.filter(person__in=people).prefetch_related("payments")
    visits = {visit.person: visit for visit in found}
    for person, record in people.items():
        visit = visits.get(person) or add_absent_visit(study, record)
        own = [one for one in visit.payments.all() if one.bonus and one.currency == study.currency]
        covered, rest = _covered(own, shown[record])
        paid += covered
        if rest > 0:
            _enter_paid_elsewhere(visit, rest, study.currency)
    Payment.objects.filter(pk__in=paid).update(state=PaymentState.PAID)


def _covered(bonuses: list[Payment], shown: Decimal) -> tuple[list[int], Decimal]:
    """Which of a person's sent or filed bonuses the sum on Prolific covers, and what is left."""
    rest = shown - sum(one.amount for one in bonuses if one.state == PaymentState.PAID)
    gone = [one for one in bonuses if one.state in (PaymentState.SENT, PaymentState.FILED)]
    covered = []
    for payment in sorted(gone, key=lambda one: (one.state != PaymentState.SENT, one.pk)):
        if payment.amount <= rest:
            rest -= payment.amount
            covered.append(payment.pk)
    return covered, rest


def _enter_paid_elsewhere(visit: Visit, amount: Decimal, currency: str) -> None:
    """Record a bonus that was paid by hand, or before a backup was restored.

    What is due may be the same, so it is withheld.
    """
    empty = {"amount": 0, "currency": currency, "state": PaymentState.PAID}
    entry, _ = visit.payments.get_or_create(bonus=PAID_ELSEWHERE, defaults=empty)
    entry.amount += amount
    entry.save(update_fields=["amount"])
    due = visit.payments.exclude(bonus="").filter(state=PaymentState.DUE)
    due.update(state=PaymentState.WITHHELD)


def _person(campaign: Campaign, record: SubmissionRecord) -> str:
    return person_digest(campaign, PROLIFIC, record.participant_id)


def _shows(spending: Spending, study: ProlificStudy, listed: Listed) -> bool:
    match spending.kind:
        case SpendingKind.PUBLISHING:
            return not study.is_draft
        case SpendingKind.PLACES:
            return bool(study.places >= spending.goal)
        case SpendingKind.APPROVAL:
            own = (listed[key] for key in spending.goal if key in listed)
            return all(statuses.read_status(one.status) in statuses.ENDED for one in own)
        case _:
            return not spending.payments.filter(state=PaymentState.SENT).exists()
