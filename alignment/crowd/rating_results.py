"""What a rating campaign has collected, for its page and its download."""

from dataclasses import astuple, fields
from math import isnan
from typing import Any, NamedTuple

from acquisition.models import Campaign
from alignment.norms.ratings import HIGHEST, LOWEST, EventRating
from alignment.script.structure import Event
from alignment.services.ratings import ScenarioRatings, campaign_ratings
from loomcore.files.tidy import TidyTable

COLUMNS = ("scenario", "scale", "event", "label", *(one.name for one in fields(EventRating)))


class Row(NamedTuple):
    event: Event
    rating: EventRating

    @property
    def has_interval(self) -> bool:
        return not isnan(self.rating.sd)

    @property
    def style(self) -> str:
        """Where the mean and its interval stand on the drawn scale."""
        names = ("mean", "low", "high") if self.has_interval else ("mean",)
        return "; ".join(f"--{name}: {_share(getattr(self.rating, name)):.1%}" for name in names)


def ratings_context(campaign: Campaign) -> dict[str, Any]:
    sections = [(one, _rows(one)) for one in campaign_ratings(campaign)]
    return {"sections": sections, "lowest": LOWEST, "highest": HIGHEST}


def ratings_table(campaign: Campaign) -> TidyTable:
    rows = [
        (one.scenario.name, campaign.task, event.id, event.label, *astuple(rating))
        for one in campaign_ratings(campaign)
        for event, rating in _rows(one)
    ]
    return TidyTable(COLUMNS, rows)


def _rows(found: ScenarioRatings) -> list[Row]:
    rated = found.ratings.by_event
    return [Row(event, rated[event.id]) for event in found.script.events if event.id in rated]


def _share(value: float) -> float:
    return min(max((value - LOWEST) / (HIGHEST - LOWEST), 0), 1)
