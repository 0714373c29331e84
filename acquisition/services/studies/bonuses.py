"""Paying the ledger's bonuses through Prolific, which pays again whenever it is asked again."""

from collections import defaultdict
from decimal import Decimal
from math import ceil

from acquisition.models import Campaign, Payment, ProlificStudy, Spending, SpendingKind
from acquisition.prolific import statuses
from acquisition.prolific.client import ProlificClient
from acquisition.prolific.rules import MOST_BONUSES
from acquisition.services.campaigns.costs import money
from acquisition.services.payments.ledger import payable
from acquisition.services.studies import payments
from acquisition.services.studies.access import connect, study_of
from acquisition.services.studies.checks import sync
from acquisition.services.studies.payments import PAID_ELSEWHERE, payments_in
from acquisition.services.studies.snapshots import StudySnapshot
from acquisition.services.studies.spendings import Charge, Quote, name_people, next_turn
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import applicable, counted

ADJUSTMENT = (
    "If the study underpays, Prolific wants an adjustment on the study's own page, not a bonus."
)

Owed = list[tuple[str, list[Payment]]]
"""The bonuses of each person, under the key of their submission."""


def quote_bonuses(campaign: Campaign) -> Quote:
    """Quote all bonuses due to the study's people. Prolific prices them by setting them up."""
    with connect() as client:
        snapshot = sync(study := study_of(campaign), client)
        turn = next_turn(study, SpendingKind.BONUSES)
        if payments.unexplained(study, snapshot.cost.bonuses):
            # The last reading may have come before Prolific showed whose they are.
            payments.read_bonuses(study, client, snapshot.submissions, snapshot.submissions)
        owed, left_out = _owed(study, snapshot)
        if not owed:
            raise Refusal(" ".join(["No bonus is due that this study can pay.", *left_out]))
        starts = range(0, len(owed), MOST_BONUSES)
        charges = [_charge(study, owed[x : x + MOST_BONUSES], snapshot, client) for x in starts]
    repeats = _possible_repeats(study, owed, payments.unexplained(study, snapshot.cost.bonuses))
    notes = ["A bonus can't be taken back.", *repeats, *left_out, ADJUSTMENT]
    action = f"Pay bonuses to {counted(len(owed), 'person')}"
    return Quote(
        study, SpendingKind.BONUSES, turn, action, _lines(owed), charges, notes, bool(repeats)
    )


def settle_by_hand(campaign: Campaign, attempt: int, *, paid: bool, by: str) -> str:
    """Take an owner's word on the bonuses that Prolific's record doesn't show."""
    study = study_of(campaign)
    spending = study.spendings.filter(pk=attempt, kind=SpendingKind.BONUSES).first()
    if not spending:
        raise Refusal(f"Attempt {attempt} is no payment of bonuses in this study.")
    if not paid and not spending.is_settled:
        _look_once_more(spending)
    if not payments.settle(spending, done=paid, by=by):
        spending.refresh_from_db()
        raise Refusal(f"{spending} is already settled: {spending.get_state_display().lower()}.")
    if paid:
        return "The bonuses are recorded as paid."
    return "The bonuses that Prolific doesn't show are due again."


def _look_once_more(spending: Spending) -> None:
    """Read each waiting person's bonuses, so that none that Prolific has paid becomes due again."""
    with connect() as client:
        snapshot = sync(study := spending.study, client)
        payments.read_bonuses(study, client, snapshot.submissions, payments.awaiting_bonuses(study))
    payments.settle_from_record(study, snapshot.submissions, snapshot.begun_at)
    spending.refresh_from_db()
    if spending.is_settled:
        return
    if (left := spending.shows_by - snapshot.begun_at).total_seconds() > 0:
        minutes = counted(ceil(left.total_seconds() / 60), "minute")
        raise Refusal(f"Prolific may still be paying these bonuses. Look again in {minutes}.")


def _owed(study: ProlificStudy, snapshot: StudySnapshot) -> tuple[Owed, list[str]]:
    """The due bonuses that this study can pay, and notes on those that it can't."""
    own = study.submissions.filter(visit__in=payments_in(study).values("visit"))
    rows = own.order_by("id").values_list("visit", "key", "status")
    # Of a person's several submissions, a finished one is taken.
    ranked = sorted(rows, key=lambda row: row[2] in statuses.SUBMITTED)
    keys = {visit: key for visit, key, _ in ranked if key in snapshot.submissions}
    owed, strangers, foreign = defaultdict(list), 0, 0
    due = payable(study.campaign, bonus=True).select_related("visit__contributor")
    for payment in due.order_by("visit", "id"):
        if payment.visit_id not in keys:
            strangers += 1
        elif payment.currency != study.currency:
            foreign += 1
        else:
            owed[keys[payment.visit_id]].append(payment)
    left_out = {
        f"Left out: {strangers:,} for people who didn't come from this study.": strangers,
        f"Left out: {foreign:,} in another currency than Prolific's {study.currency}.": foreign,
    }
    return list(owed.items()), applicable(left_out)


def _charge(
    study: ProlificStudy, batch: Owed, snapshot: StudySnapshot, client: ProlificClient
) -> Charge:
    amounts = {key: sum((one.amount for one in own), Decimal(0)) for key, own in batch}
    ids = {key: snapshot.submissions[key].id for key in amounts}
    set_up = client.set_up_bonuses(study.prolific_id, {ids[key]: amounts[key] for key in ids})
    due = [one.pk for _, own in batch for one in own]
    return Charge(
        len(batch), set_up.total_amount, list(ids), lambda to: to.pay_bonuses(set_up), due
    )


def _lines(owed: Owed) -> list[tuple[str, Decimal]]:
    alike = defaultdict(list)
    for payment in (payment for _, own in owed for payment in own):
        payee = payment.visit.contributor.payee
        alike[payment.bonus, payment.amount, payment.currency].append(payee)
    lines = []
    for (name, amount, currency), ids in sorted(alike.items()):
        label = f'"{name}", {money(amount, currency)} each for {name_people(ids)}'
        lines.append((label, len(ids) * amount))
    return lines


def _possible_repeats(study: ProlificStudy, owed: Owed, unknown: Decimal) -> list[str]:
    """Warn of due bonuses that may have been paid by hand, or before a backup was restored."""
    entries = payments_in(study).filter(bonus=PAID_ELSEWHERE)
    paid = dict(entries.values_list("visit", "amount"))
    people = [
        own[0].visit.contributor.payee
        for _, own in owed
        if any(one.amount <= paid.get(one.visit_id, 0) for one in own)
    ]
    found = {
        f"to {name_people(people)} that weren't sent from this ledger": people,
        f"of {money(unknown, study.currency)} that the ledger lacks": unknown,
    }
    warning = "Prolific has paid bonuses {}. Make sure that these aren't the same."
    return [warning.format(which) for which in applicable(found)]
