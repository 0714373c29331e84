"""Paying the ledger's bonuses through Prolific, which pays again whenever it is asked again."""

from collections import defaultdict
from decimal import Decimal
from math import ceil

from django.db.models import Sum

from acquisition.campaigns import statuses
from acquisition.campaigns.costs import money
from acquisition.campaigns.ledger import payable, payments_of
from acquisition.models import Campaign, Payment, ProlificStudy, Spending
from acquisition.prolific.client import ProlificClient
from acquisition.prolific.rules import MOST_BONUSES
from acquisition.services.studies.access import connect, study_of
from acquisition.services.studies.settling import bonuses_shown, settle
from acquisition.services.studies.spending import MOST_NAMED, Charge, Quote, next_turn
from acquisition.services.studies.syncing import StudyReading, sync
from loomcore.refusal import Refusal
from loomcore.wording import counted

WITNESSES = 5
"""Prolific shows bonuses one submission a call, so this many stand for their batch."""
ADJUSTMENT = (
    "If the study underpays, Prolific wants an adjustment on the study's own page, not a bonus."
)

Owed = list[tuple[str, list[Payment]]]
"""Each submission's key, with its person's bonuses."""


def quote_bonuses(campaign: Campaign) -> Quote:
    """Of all that are due to the study's people. Prolific prices them by setting them up."""
    with connect() as client:
        reading = sync(study := study_of(campaign), client)
        turn = next_turn(study, Spending.Kind.BONUSES)
        owed, left_out = _owed(study, reading)
        if not owed:
            raise Refusal(" ".join(["No bonus is due that this study can pay.", *left_out]))
        starts = range(0, len(owed), MOST_BONUSES)
        charges = [_charge(study, owed[x : x + MOST_BONUSES], reading, client) for x in starts]
        unrecorded = _unrecorded(study, client.cost(study.prolific_id).bonuses)
    notes = ["A bonus can't be taken back.", *unrecorded, *left_out, ADJUSTMENT]
    action = f"Pay bonuses to {_people(len(owed))}"
    return Quote(
        study, Spending.Kind.BONUSES, turn, action, _lines(owed), charges, notes, bool(unrecorded)
    )


def settle_by_hand(campaign: Campaign, attempt: int, *, paid: bool, by: str) -> str:
    """Take an owner's word on what Prolific shows. "Not paid" must not contradict its record."""
    study = study_of(campaign)
    spending = study.spendings.filter(pk=attempt, kind=Spending.Kind.BONUSES).first()
    if not spending:
        raise Refusal(f"Attempt {attempt} is no payment of bonuses in this study.")
    if not paid and not spending.is_settled:
        _require_no_sign_of(spending)
    if not settle(spending, done=paid, by=by):
        spending.refresh_from_db()
        raise Refusal(f"{spending} is already settled: {spending.get_state_display().lower()}.")
    return "The bonuses are recorded as paid." if paid else "The bonuses are due again."


def _require_no_sign_of(spending: Spending) -> None:
    with connect() as client:
        reading = sync(spending.study, client)
        if any(bonuses_shown(spending, client, reading.submissions)):
            raise Refusal(
                "Prolific shows at least some of these bonuses as paid. Record them as paid, and "
                "pay anyone who was missed on Prolific's own page."
            )
    if (left := spending.shows_by - reading.begun_at).total_seconds() > 0:
        minutes = counted(ceil(left.total_seconds() / 60), "minute")
        raise Refusal(f"Prolific may still be paying these bonuses. Look again in {minutes}.")


def _owed(study: ProlificStudy, reading: StudyReading) -> tuple[Owed, list[str]]:
    """Also says which due bonuses this study can't pay."""
    rows = study.submissions.order_by("id").values_list("visit", "key", "status")
    # Of a person's several submissions, a finished one is taken.
    ranked = sorted(rows, key=lambda row: row[2] in statuses.SUBMITTED)
    keys = {visit: key for visit, key, _ in ranked if key in reading.submissions}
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
        f"Left out: {strangers:,} for people with no submission in this study.": strangers,
        f"Left out: {foreign:,} in another currency than Prolific's {study.currency}.": foreign,
    }
    return list(owed.items()), [note for note, number in left_out.items() if number]


def _charge(
    study: ProlificStudy, batch: Owed, reading: StudyReading, client: ProlificClient
) -> Charge:
    amounts = {key: sum((one.amount for one in own), Decimal(0)) for key, own in batch}
    ids = {key: reading.submissions[key].id for key in amounts}
    set_up = client.set_up_bonuses(study.prolific_id, {ids[key]: amounts[key] for key in ids})
    keys, last = list(amounts), len(amounts) - 1
    witnesses = dict.fromkeys(keys[last * x // (WITNESSES - 1)] for x in range(WITNESSES))
    goal = {key: f"{client.bonuses_paid(ids[key]) + amounts[key]:.2f}" for key in witnesses}
    payments = [one.pk for _, own in batch for one in own]
    return Charge(
        len(batch), set_up.total_amount, goal, lambda to: to.pay_bonuses(set_up), payments
    )


def _lines(owed: Owed) -> list[tuple[str, Decimal]]:
    alike = defaultdict(list)
    for payment in (payment for _, own in owed for payment in own):
        alike[payment.bonus, payment.amount, payment.currency].append(
            payment.visit.contributor.payee
        )
    lines = []
    for (name, amount, currency), ids in sorted(alike.items()):
        whom = ", ".join(ids) if len(ids) <= MOST_NAMED else _people(len(ids))
        lines.append((f'"{name}", {money(amount, currency)} each for {whom}', len(ids) * amount))
    return lines


def _people(number: int) -> str:
    return "1 person" if number == 1 else f"{number:,} people"


def _unrecorded(study: ProlificStudy, paid_there: Decimal) -> list[str]:
    """After a backup was restored, or a bonus paid by hand, these may be the ones due here."""
    gone = payments_of(study.campaign).filter(state__in=(Payment.State.FILED, Payment.State.PAID))
    recorded = gone.exclude(bonus="").aggregate(total=Sum("amount"))["total"] or 0
    if (unknown := paid_there - round(recorded, 2)) <= 0:
        return []
    return [
        f"Prolific has paid {money(unknown, study.currency)} in bonuses that the ledger lacks. "
        "Make sure that these aren't the same."
    ]
