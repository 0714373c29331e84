"""A campaign's figures for its dashboard and for a release, and the panels that other apps add."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from statistics import median
from typing import NamedTuple

from django.db.models import Count, F, Max, Q
from django.utils import timezone

from acquisition.models import (
    Assignment,
    Campaign,
    Item,
    PlaceState,
    Scenario,
    Visit,
    VisitState,
    Wording,
)
from acquisition.prolific.statuses import GONE
from acquisition.services.campaigns.judgements import judge

PEOPLE = Visit.objects.filter(erased=False).exclude(left_out=Visit.LeftOut.TEST)


@dataclass(frozen=True)
class ScenarioProgress:
    scenario: Scenario
    places: int
    filled: int = 0
    held: int = 0
    surplus: int = 0
    excluded: int = 0
    flagged: int = 0
    """The number of answers that are flagged and not yet reviewed."""


@dataclass
class CampaignProgress:
    campaign: Campaign
    scenarios: list[ScenarioProgress]
    times: list[float] = field(default_factory=list)
    """The seconds that each person took whose work is finished and counts."""
    working: int = 0
    dropped: int = 0
    left_out: int = 0
    """The number of people who finished, but whose work is withdrawn or rejected."""

    @property
    def finished(self) -> int:
        return len(self.times)

    @cached_property
    def median_seconds(self) -> float | None:
        return median(self.times) if self.times else None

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
        ended = self.finished + self.left_out + self.dropped
        return f"{self.dropped / ended:.0%}" if ended else "-"

    @property
    def median_time(self) -> str:
        return "-" if self.median_seconds is None else duration(self.median_seconds)


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def progress(campaign: Campaign) -> CampaignProgress:
    return progress_of([campaign])[0]


def progress_of(campaigns: Sequence[Campaign]) -> list[CampaignProgress]:
    """Each campaign's progress, without tests and erased people, in a fixed number of queries."""
    scenarios = _scenarios(campaigns)
    reports = {one.pk: CampaignProgress(one, scenarios[one.pk]) for one in campaigns}
    visits, now = PEOPLE.filter(campaign__in=campaigns), timezone.now()
    ended = visits.exclude(state=VisitState.WORKING)
    times = ended.values_list("campaign", "left_out", "started_at", "answered_at")
    for pk, left_out, start, end in times:
        if left_out:
            reports[pk].left_out += 1
        else:
            reports[pk].times.append((end - start).total_seconds())
    holding = visits.filter(state=VisitState.WORKING).annotate(held=Max("assignments__held_until"))
    signs = holding.values_list("campaign", "platform_status", "answered_at", "held")
    for pk, status, answered, held in signs:
        hold = timedelta(minutes=reports[pk].campaign.hold_minutes)
        if status not in GONE and (answered + hold > now or (held or now) > now):
            reports[pk].working += 1
        else:
            reports[pk].dropped += 1
    return list(reports.values())


class Cell(NamedTuple):
    text: object
    url: str = ""


class Panel(NamedTuple):
    """A table that another app shows on a campaign's dashboard."""

    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


PanelMaker = Callable[[Campaign], Panel | None]

_makers: list[PanelMaker] = []


def register_panel(maker: PanelMaker) -> None:
    """Add a panel to the dashboards. An app calls this in its `ready()`."""
    _makers.append(maker)


def panels_for(campaign: Campaign) -> list[Panel]:
    return [panel for maker in _makers if (panel := maker(campaign))]


@dataclass(frozen=True, slots=True)
class Provenance:
    """What a release says about a campaign. Nothing here leads to a platform's id."""

    name: str
    task: str
    wordings: list[Wording]
    """The wordings behind the included answers, oldest first.

    `texts` has "instructions", "example" and "consent", and `terms` has "reward" and "minutes".
    """
    contributors: int
    answers: int
    median_seconds: float | None
    alpha: float | None


def provenance(campaign: Campaign) -> Provenance:
    answers = campaign.assignments.filter(answered_at__isnull=False, included=True)
    return Provenance(
        campaign.name,
        campaign.task,
        list(campaign.wordings.filter(pk__in=answers.values("visit__wording")).order_by("id")),
        contributors=answers.values("visit__contributor").distinct().count(),
        answers=answers.count(),
        median_seconds=progress(campaign).median_seconds,
        alpha=judge(campaign).alpha,
    )


def _scenarios(campaigns: Sequence[Campaign]) -> dict[int, list[ScenarioProgress]]:
    asked = Q(item__known_answer="", item__retired=False)
    assignments = Assignment.objects.filter(
        campaign__in=campaigns, visit__erased=False, visit__left_out=""
    )
    rows = assignments.values_list("campaign", "item__scenario").annotate(
        filled=Count("id", filter=asked & Q(place=PlaceState.FILLED)),
        held=Count("id", filter=Q(held_until__gt=timezone.now())),
        surplus=Count("id", filter=Q(place=PlaceState.SURPLUS)),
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
