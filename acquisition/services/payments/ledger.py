"""Paying each person once: a payment goes into one file or one call, and never into another."""

from collections import defaultdict
from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet, Sum

from acquisition.contributors.platforms import PLAIN
from acquisition.corpus.cleaning import one_line
from acquisition.models import (
    Campaign,
    Contributor,
    Payment,
    PaymentState,
    Payout,
    Visit,
    VisitState,
)
from acquisition.prolific import statuses
from acquisition.services.campaigns.costs import money, money_sum
from acquisition.services.campaigns.places import lock_campaign
from loomcore.messages.refusal import Refusal

MAX_BONUS = Decimal(100)
MAX_IDS_SHOWN = 10
UNDECIDED = (PaymentState.DUE, PaymentState.WITHHELD)
PAID_OR_COMING = (PaymentState.DUE, PaymentState.FILED, PaymentState.SENT, PaymentState.PAID)
"""The states of what a person has got or will get."""

OF_A_TEST = Q(visit__left_out=Visit.LeftOut.TEST)
NOT_OWED = OF_A_TEST | Q(visit__platform_status__in=statuses.UNPAID, owed_anyway=False)
# What has gone out may have been paid. Only for a reward does Prolific's status say that it wasn't.
SURELY_UNPAID = (
    Q(state=PaymentState.DUE)
    | Q(state=PaymentState.FILED, payout__downloads=0)
    | Q(
        state__in=(PaymentState.FILED, PaymentState.SENT),
        bonus="",
        visit__platform_status__in=(*statuses.UNPAID, statuses.NO_SUBMISSION),
    )
)
HAS_PAYEE = Q(visit__contributor__platform=PLAIN) | ~Q(
    visit__contributor__platform_id__startswith=Contributor.ERASED
)


class PayFile(NamedTuple):
    payout: Payout
    people: int
    total: str


def payments_of(campaign: Campaign) -> QuerySet[Payment]:
    return Payment.objects.filter(visit__campaign=campaign)


def shown_payments(campaign: Campaign) -> QuerySet[Payment]:
    return payments_of(campaign).exclude(OF_A_TEST, state=PaymentState.CANCELLED)


def payable(campaign: Campaign, *, bonus: bool) -> QuerySet[Payment]:
    due = payments_of(campaign).filter(HAS_PAYEE, state=PaymentState.DUE)
    return due.exclude(bonus="") if bonus else due.filter(bonus="")


@transaction.atomic
def add_bonus(campaign: Campaign, name: str, amount: Decimal, ids: Collection[str] = ()) -> int:
    """Add a bonus, once each, for the people with these ids or else for all who get a reward."""
    if not (name := one_line(name).lower()) or len(name) > 100:
        raise Refusal("Give the bonus a name of up to 100 characters.")
    if not amount.is_finite() or not 0 < amount <= MAX_BONUS or amount != round(amount, 2):
        raise Refusal(f"The bonus is {amount}. Give an amount from 0.01 to {MAX_BONUS}, as 0.50.")
    lock_campaign(campaign.pk)
    visits = _who_answered(campaign, ids) if ids else _rewarded(campaign)
    new = [
        Payment(
            visit=visit,
            bonus=name,
            amount=amount,
            currency=campaign.currency,
            owed_anyway=visit.platform_status in statuses.UNPAID,
        )
        for visit in visits.exclude(payments__bonus=name)
    ]
    return len(Payment.objects.bulk_create(new))


@transaction.atomic
def set_withheld(campaign: Campaign, payment_id: int, withheld: bool) -> None:
    """Withhold a payment or make it due, unless it is already on its way."""
    lock_campaign(campaign.pk)
    payment = payments_of(campaign).filter(pk=payment_id, state__in=UNDECIDED)
    payment.update(state=PaymentState.WITHHELD if withheld else PaymentState.DUE)


@transaction.atomic
def withhold_from(campaign: Campaign, names: Collection[str], withheld: bool) -> int:
    """Withhold all that is due to these people, or make due all that is withheld from them."""
    lock_campaign(campaign.pk)
    old, new = UNDECIDED if withheld else reversed(UNDECIDED)
    own = Payment.objects.filter(visit__in=visits_named(campaign, names).values())
    return own.filter(state=old).update(state=new)


@transaction.atomic
def pay_anyway(campaign: Campaign, payment_id: int) -> None:
    """Make a cancelled payment due, whatever the platform says now or later. No test is paid."""
    lock_campaign(campaign.pk)
    payment = payments_of(campaign).filter(pk=payment_id, state=PaymentState.CANCELLED)
    payment.exclude(OF_A_TEST).update(state=PaymentState.DUE, owed_anyway=True)


def follow_pay(visits: QuerySet[Visit]) -> None:
    """Settle what the platform has approved, cancel what isn't owed, and undo that if it is."""
    _add_rewards(visits.filter(platform_status=statuses.APPROVED).exclude(payments__bonus=""))
    payments = Payment.objects.filter(visit__in=visits)
    payments.filter(bonus="", visit__platform_status=statuses.APPROVED).update(
        state=PaymentState.PAID
    )
    cancelled = payments.filter(state=PaymentState.CANCELLED).exclude(NOT_OWED)
    cancelled.filter(was_withheld=True).update(state=PaymentState.WITHHELD)
    cancelled.update(state=PaymentState.DUE)
    unpaid = payments.filter(NOT_OWED, SURELY_UNPAID)
    unpaid.update(state=PaymentState.CANCELLED, was_withheld=False, payout=None)
    payments.filter(NOT_OWED, state=PaymentState.WITHHELD).update(
        state=PaymentState.CANCELLED, was_withheld=True
    )


def _add_rewards(unfinished: QuerySet[Visit]) -> None:
    """Add the rewards of people who never finished here, as Prolific pays whoever is approved."""
    Payment.objects.bulk_create(
        Payment(visit_id=pk, amount=Decimal(terms["amount"]), currency=terms["currency"])
        for pk, terms in unfinished.values_list("id", "wording__terms")
    )


@transaction.atomic
def make_payouts(campaign: Campaign, *, bonus: bool) -> list[Payout]:
    """Put all that is due into new files, one for each platform and currency."""
    lock_campaign(campaign.pk)
    due = payable(campaign, bonus=bonus)
    is_mixed = payments_of(campaign).values("currency").distinct().count() > 1
    kinds = due.values_list("visit__contributor__platform", "currency").distinct()
    payouts = []
    for platform, currency in sorted(kinds):
        named = currency if is_mixed else ""
        payouts.append(campaign.payouts.create(platform=platform, is_bonus=bonus, currency=named))
        own = due.filter(visit__contributor__platform=platform, currency=currency)
        own.update(state=PaymentState.FILED, payout=payouts[-1])
    return payouts


@transaction.atomic
def hand_out(payout: Payout) -> str:
    """Count a download, and return the file: lines of an id to approve, or of "id,amount"."""
    lock_campaign(payout.campaign_id)
    Payout.objects.filter(pk=payout.pk).update(downloads=F("downloads") + 1)
    sums: dict[str, Decimal] = defaultdict(Decimal)
    lines = _in_files(payout.payments.all()).select_related("visit__contributor").order_by("visit")
    for payment in lines:
        sums[payment.visit.contributor.payee] += payment.amount
    return "".join(
        f"{payee},{total:.2f}\n" if payout.is_bonus else f"{payee}\n"
        for payee, total in sums.items()
    )


def totals(campaign: Campaign) -> dict[str, str]:
    """The money in each state. What can no longer be paid, for want of an id, isn't owed."""
    payments = shown_payments(campaign).filter(HAS_PAYEE | ~Q(state__in=UNDECIDED))
    sums = payments.values_list("state", "currency").annotate(Sum("amount"))
    return {
        state: money_sum((total, unit) for found, unit, total in sums if found == state)
        for state in PaymentState.values
    }


def pay_files(campaign: Campaign) -> list[PayFile]:
    """The pay files, newest first, each with what it would hold if it were downloaded now."""
    rows = _in_files(payments_of(campaign)).values_list("payout", "currency")
    sizes = rows.annotate(people=Count("visit", distinct=True), total=Sum("amount"))
    payouts = campaign.payouts.in_bulk()
    return [
        PayFile(payouts[pk], people, money(total, currency))
        for pk, currency, people, total in sizes.order_by("-payout")
    ]


def _in_files(payments: QuerySet[Payment]) -> QuerySet[Payment]:
    """The payments that their files list today, without those of erased or unpaid people.

    Nor a bonus that is known to be paid, as it would be paid again.
    """
    listed = payments.filter(HAS_PAYEE, payout__isnull=False).exclude(NOT_OWED)
    return listed.filter(Q(bonus="") | ~Q(state=PaymentState.PAID))


@transaction.atomic
def take_for_sending(campaign: Campaign, payment_ids: Collection[int]) -> list[Payment]:
    """Mark the payments that are still due as sent, so that no file takes them, and return them."""
    lock_campaign(campaign.pk)
    due = payments_of(campaign).filter(HAS_PAYEE, pk__in=payment_ids, state=PaymentState.DUE)
    taken = Payment.objects.filter(pk__in=list(due.values_list("id", flat=True)))
    taken.update(state=PaymentState.SENT)
    return list(taken.select_related("visit__contributor").order_by("id"))


@transaction.atomic
def settle_sent(campaign: Campaign, payment_ids: Collection[int], *, paid: bool) -> None:
    """Record what became of sent payments. One whose fate is unknown must stay sent."""
    lock_campaign(campaign.pk)
    payments = payments_of(campaign).filter(pk__in=payment_ids)
    payments.filter(state=PaymentState.SENT).update(
        state=PaymentState.PAID if paid else PaymentState.DUE
    )
    follow_pay(Visit.objects.filter(pk__in=payments.values("visit")))


def visits_named(campaign: Campaign, names: Collection[str]) -> dict[str, Visit]:
    """Find each visit by the person's id on their platform, or by their reference."""
    visits = list(campaign.visits.select_related("contributor"))
    known = {one.contributor.pseudonym: one for one in visits}
    known |= {one.contributor.payee: one for one in visits if one.contributor.payee}
    _refuse("Nobody with these ids took part", set(names) - known.keys())
    return {name: known[name] for name in names}


def _rewarded(campaign: Campaign) -> QuerySet[Visit]:
    rewards = payments_of(campaign).filter(bonus="", state__in=PAID_OR_COMING).exclude(NOT_OWED)
    finished = campaign.visits.exclude(state=VisitState.WORKING)
    return finished.filter(pk__in=rewards.values("visit"), erased=False)


def _who_answered(campaign: Campaign, ids: Collection[str]) -> QuerySet[Visit]:
    named = visits_named(campaign, ids)
    answers = campaign.assignments.filter(answered_at__isnull=False)
    answered = set(answers.values_list("visit", flat=True))
    tests = {name for name, visit in named.items() if visit.left_out == Visit.LeftOut.TEST}
    _refuse("These visits are tests, so they get no bonus", tests)
    erased = {name for name, visit in named.items() if not visit.contributor.payee}
    _refuse("These people's ids were erased, so they can't be paid", erased)
    silent = {name for name, visit in named.items() if visit.pk not in answered}
    _refuse("These people gave no answer, so they get no bonus", silent)
    return campaign.visits.filter(pk__in=[visit.pk for visit in named.values()])


def _refuse(fault: str, ids: set[str]) -> None:
    if ids:
        more = f" and {len(ids) - MAX_IDS_SHOWN:,} more" if len(ids) > MAX_IDS_SHOWN else ""
        raise Refusal(f"{fault}: {', '.join(sorted(ids)[:MAX_IDS_SHOWN])}{more}.")
