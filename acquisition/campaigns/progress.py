"""How far campaigns have come, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import ROUND_UP, Decimal
from statistics import median

from django.db.models import Count, F, Max, Q
from django.utils import timezone

from acquisition.campaigns.costs import CENT, hourly_pay, money
from acquisition.campaigns.platforms import MINIMUM_HOURLY
from acquisition.models import Assignment, Campaign, Item, Scenario, Visit

Place = Assignment.Place


@dataclass(frozen=True)
class ScenarioProgress:
    scenario: Scenario
    places: int
    filled: int = 0
    held: int = 0
    surplus: int = 0
    excluded: int = 0
    flagged: int = 0
    """And not yet reviewed."""


@dataclass(frozen=True, slots=True)
class Progress:
    campaign: Campaign
    scenarios: list[ScenarioProgress]
    finished: int
    working: int
    dropped: int
    median_seconds: float | None

    @property
    def filled(self) -> int:
        return sum(one.filled for one in self.scenarios)

    @property
    def places(self) -> int:
        return sum(one.places for one in self.scenarios)

    @property
    def share(self) -> str:
        return f"{self.filled:,} of {self.places:,}"

    @property
    def flagged(self) -> int:
        return sum(one.flagged for one in self.scenarios)

    @property
    def drop_out(self) -> str:
        ended = self.finished + self.dropped
        return f"{self.dropped / ended:.0%}" if ended else "-"

    @property
    def median_time(self) -> str:
        return "-" if self.median_seconds is None else duration(self.median_seconds)

    @property
    def hourly(self) -> str:
        if self.median_seconds is None:
            return "-"
        return money(hourly_pay(self.campaign.reward, self.median_seconds), self.campaign.currency)

    @property
    def top_up(self) -> Decimal:
        """What each person lacks for the minimum hourly pay, at the median time."""
        fair = MINIMUM_HOURLY[self.campaign.currency] * Decimal(self.median_seconds or 0) / 3600
        return max(fair - self.campaign.reward, Decimal(0)).quantize(CENT, ROUND_UP)


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def progress(campaign: Campaign) -> Progress:
    return progress_of([campaign])[0]


def progress_of(campaigns: Sequence[Campaign]) -> list[Progress]:
    visits = Visit.objects.filter(campaign__in=campaigns)
    times, unfinished = defaultdict(list), defaultdict(list)
    ended = visits.exclude(state=Visit.State.WORKING)
    for pk, start, end in ended.values_list("campaign", "started_at", "answered_at"):
        times[pk].append((end - start).total_seconds())
    holding = visits.filter(state=Visit.State.WORKING).annotate(end=Max("assignments__held_until"))
    for pk, *moments in holding.values_list("campaign", "answered_at", "end"):
        unfinished[pk].append(moments)
    scenarios = _scenarios(campaigns)
    return [_progress(x, scenarios[x.pk], times[x.pk], unfinished[x.pk]) for x in campaigns]


def _progress(
    campaign: Campaign,
    scenarios: list[ScenarioProgress],
    times: list[float],
    unfinished: list[list[datetime]],
) -> Progress:
    now, hold = timezone.now(), timedelta(minutes=campaign.hold_minutes)
    working = sum(answered + hold > now or (held or now) > now for answered, held in unfinished)
    return Progress(
        campaign,
        scenarios,
        finished=len(times),
        working=working,
        dropped=len(unfinished) - working,
        median_seconds=median(times) if times else None,
    )


def _scenarios(campaigns: Sequence[Campaign]) -> dict[int, list[ScenarioProgress]]:
    asked = Q(item__known_answer="", item__retired=False)
    assignments = Assignment.objects.filter(campaign__in=campaigns)
    rows = assignments.values_list("campaign", "item__scenario").annotate(
        filled=Count("id", filter=asked & Q(place=Place.FILLED)),
        held=Count("id", filter=Q(held_until__gt=timezone.now())),
        surplus=Count("id", filter=Q(place=Place.SURPLUS)),
        excluded=Count("id", filter=Q(included=False)),
        flagged=Count("id", filter=Q(suspicion__gt=0, reviewed=False)),
    )
    counts = {row[:2]: row[2:] for row in rows}
    stocked = Item.objects.filter(campaign__in=campaigns, known_answer="", retired=False)
    sizes = stocked.values_list("campaign", "scenario").annotate(count=Count("id"))
    items = {row[:2]: row[2] for row in sizes}
    by_id = {campaign.pk: campaign for campaign in campaigns}
    found: dict[int, list[ScenarioProgress]] = defaultdict(list)
    for scenario in Scenario.objects.filter(campaigns__in=campaigns).annotate(of=F("campaigns")):
        campaign, key = by_id[scenario.of], (scenario.of, scenario.pk)
        places = items.get(key, campaign.items_each) * campaign.quota
        found[campaign.pk].append(ScenarioProgress(scenario, places, *counts.get(key, ())))
    return found
