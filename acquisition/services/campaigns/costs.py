"""What a campaign will cost, and what it pays by the hour."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from math import ceil

from acquisition.campaigns.tasks import task_named
from acquisition.contributors.platforms import PLATFORMS, RECOMMENDED_HOURLY
from acquisition.models import Campaign
from acquisition.services.campaigns.places import OPEN_ITEMS, fills_one_by_one
from loomcore.messages.wording import counted

SYMBOLS = {"GBP": "£", "USD": "$", "EUR": "€"}
MINUTES_FOR_CONSENT = 1
CENT = Decimal("0.01")


def money(amount: Decimal, currency: str) -> str:
    return f"{SYMBOLS[currency]}{amount:,.2f}"


def money_sum(amounts: Iterable[tuple[Decimal, str]]) -> str:
    """The total in each currency, such as "£1.20 + $3.00"."""
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for amount, currency in amounts:
        totals[currency] += amount
    return " + ".join(money(totals[currency], currency) for currency in sorted(totals))


def expected_minutes(campaign: Campaign) -> int:
    tasks = campaign.tasks_each + campaign.known_answers
    return ceil(MINUTES_FOR_CONSENT + tasks * task_named(campaign.task).minutes)


def fair_reward(campaign: Campaign) -> Decimal:
    return (RECOMMENDED_HOURLY[campaign.currency] * campaign.minutes / 60).quantize(CENT)


DERIVED: dict[str, Callable[[Campaign], int | Decimal]] = {
    "minutes": expected_minutes,
    "reward": fair_reward,
    "fee_percent": lambda campaign: PLATFORMS[campaign.platform].fee_percent,
}
"""The settings that follow from the others where none is given, in this order."""


def hourly_pay(reward: Decimal, seconds: float) -> Decimal:
    return (reward * 3600 / Decimal(max(seconds, 1))).quantize(CENT)


@dataclass(frozen=True, slots=True)
class Estimate:
    people: int
    rewards: Decimal
    fee: Decimal
    hourly: Decimal
    currency: str

    def __str__(self) -> str:
        amounts = (self.rewards + self.fee, self.rewards, self.fee, self.hourly)
        total, rewards, fee, hourly = (money(amount, self.currency) for amount in amounts)
        people = counted(self.people, "person")
        return (
            f"About {total} for {people}: {rewards} in rewards, at {hourly} an hour, "
            f"and {fee} in fees, before tax."
        )


def item_count(campaign: Campaign) -> int:
    """The number of items: as planned for a draft, and then as many as the scenarios offer."""
    if not campaign.items.exists():
        return campaign.scenarios.count() * campaign.items_each
    return OPEN_ITEMS.filter(campaign=campaign).count()


def people_needed(campaign: Campaign, free_places: Iterable[int]) -> int:
    """How many people fill items with these numbers of free places, as they are handed out."""
    free, tasks = sorted(places for places in free_places if places > 0), campaign.tasks_each
    if not fills_one_by_one(campaign):
        # Nobody answers an item twice, so the emptiest item needs a person for each place.
        return max([ceil(sum(free) / tasks), *free])
    # The fullest items are handed out together. As each fills, the next in line takes its turn.
    return max((sum(free[turn::tasks]) for turn in range(tasks)), default=0)


def estimate(campaign: Campaign) -> Estimate:
    people = people_needed(campaign, [campaign.quota] * item_count(campaign))
    rewards = people * campaign.reward
    fee = (rewards * campaign.fee_percent / 100).quantize(CENT)
    hourly = hourly_pay(campaign.reward, campaign.minutes * 60)
    return Estimate(people, rewards, fee, hourly, campaign.currency)
