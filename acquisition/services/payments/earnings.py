"""What people have earned by the hour, bonuses included, and making up what is too little."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import ROUND_UP, Decimal
from itertools import count
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet

from acquisition.contributors.platforms import PLATFORMS, PROLIFIC
from acquisition.models import Campaign, Payment, VisitState
from acquisition.services.campaigns.costs import CENT, SYMBOLS, hourly_pay, money, money_sum
from acquisition.services.campaigns.places import lock_campaign
from acquisition.services.campaigns.progress import progress
from acquisition.services.payments.ledger import (
    MAX_BONUS,
    NOT_OWED,
    PAID_OR_COMING,
    UNDECIDED,
    payments_of,
)
from loomcore.messages.refusal import Refusal, unknown

TOP_UP = "top-up"
REST_OF_REWARD = "rest of the reward"
"""The name of the bonus for someone who was promised more than the study pays."""
MAX_REWARD = Decimal(1_000)


class Earning(NamedTuple):
    visit_id: int
    currency: str
    amount: Decimal
    lacking: Decimal
    """The amount that is missing to the platform's minimum hourly pay."""


@dataclass(frozen=True, slots=True)
class Earnings:
    """What each rewarded person has earned. As on Prolific, all are judged at the median time."""

    people: list[Earning]
    seconds: float

    @property
    def underpaid(self) -> list[Earning]:
        return [one for one in self.people if one.lacking]

    @property
    def lacking(self) -> str:
        return money_sum((one.lacking, one.currency) for one in self.underpaid)

    @property
    def hourly(self) -> str:
        """The hourly pay, such as "£9.00", or "£3.00 to £9.00" if people's amounts differ."""
        amounts = defaultdict(set)
        for one in self.people:
            amounts[one.currency].add(one.amount)
        return ", ".join(self._range(amounts[unit], unit) for unit in sorted(amounts)) or "-"

    def _range(self, amounts: set[Decimal], currency: str) -> str:
        ends = sorted({min(amounts), max(amounts)})
        return " to ".join(money(hourly_pay(end, self.seconds), currency) for end in ends)


def earnings(campaign: Campaign, seconds: float | None) -> Earnings:
    """The earnings at the median time of `seconds`. Bonuses count only in the reward's currency."""
    if seconds is None:
        return Earnings([], 0)
    finished = payments_of(campaign).exclude(visit__state=VisitState.WORKING)
    counted = finished.filter(state__in=PAID_OR_COMING, visit__erased=False)
    rows = counted.exclude(NOT_OWED).values_list("visit", "bonus", "currency", "amount")
    totals: dict[tuple[int, str], Decimal] = defaultdict(Decimal)
    rewards = []
    for visit_id, bonus, currency, amount in rows:
        totals[visit_id, currency] += amount
        if not bonus:
            rewards.append((visit_id, currency, amount))
    least = {unit: least_reward(campaign, unit, seconds) for unit in {row[1] for row in rewards}}
    people = []
    for visit_id, currency, reward in rewards:
        total, is_volunteer = totals[visit_id, currency], not (reward or campaign.reward)
        lacking = Decimal(0) if is_volunteer else max(least[currency] - total, Decimal(0))
        people.append(Earning(visit_id, currency, total, lacking))
    return Earnings(people, seconds)


def least_reward(campaign: Campaign, currency: str, seconds: float) -> Decimal:
    hourly = PLATFORMS[campaign.platform].minimum_hourly(currency)
    return (hourly * round(seconds) / 3600).quantize(CENT, ROUND_UP)


@transaction.atomic
def top_up(campaign: Campaign) -> int:
    """Add, for each underpaid person, the bonus that they lack, in the currency of their reward."""
    lock_campaign(campaign.pk)
    used = set(payments_of(campaign).values_list("bonus", flat=True).distinct())
    names = (TOP_UP if number == 1 else f"{TOP_UP} {number}" for number in count(1))
    name = next(name for name in names if name not in used)
    underpaid = earnings(campaign, progress(campaign).median_seconds).underpaid
    if any(one.lacking > MAX_BONUS for one in underpaid):
        raise Refusal(f"A top-up would be over {MAX_BONUS}. Check the median time.")
    new = [
        Payment(visit_id=one.visit_id, bonus=name, amount=one.lacking, currency=one.currency)
        for one in underpaid
    ]
    return len(Payment.objects.bulk_create(new))


@transaction.atomic
def record_adjustment(campaign: Campaign, reward: Decimal, currency: str) -> int:
    """Note the reward to which an owner has raised the study on Prolific, which then pays it.

    Nobody's falls below what they were promised, so a slip is mended by recording again. It
    reaches nobody from another study than the one that the campaign admits.
    """
    if not reward.is_finite() or not 0 < reward <= MAX_REWARD or reward != round(reward, 2):
        raise Refusal(f"The reward is {reward}. Give one from 0.01 to {MAX_REWARD:,}, as 1.20.")
    if currency not in SYMBOLS:
        raise unknown("currency", currency, SYMBOLS)
    lock_campaign(campaign.pk)
    visits = campaign.visits.filter(contributor__platform=PROLIFIC)
    if campaign.study_id:
        visits = visits.filter(study_id__in=("", campaign.study_id))
    changed = 0
    for wording in campaign.wordings.all():
        own = Payment.objects.filter(visit__in=visits.filter(wording=wording), currency=currency)
        changed += _adjust(own, reward, Decimal(wording.terms["amount"]))
    return changed


def _adjust(payments: QuerySet[Payment], reward: Decimal, promised: Decimal) -> int:
    """Raise the rewards, and shrink any "rest of the reward" that hasn't gone out by as much."""
    rewards, rests = payments.filter(bonus=""), payments.filter(bonus=REST_OF_REWARD)
    with_rest = Q(visit__in=rests.values("visit"))
    rewards.update(adjusted_to=reward)
    changed = rewards.filter(with_rest).exclude(amount=reward).update(amount=reward)
    amount = max(reward, promised)
    changed += rewards.exclude(with_rest).exclude(amount=amount).update(amount=amount)
    larger = rests.filter(state__in=UNDECIDED, amount__gt=promised - reward)
    if reward < promised:
        larger.update(amount=promised - reward)
    else:
        larger.delete()
    return changed
