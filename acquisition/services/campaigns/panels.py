"""Tables that other apps add to a campaign's dashboard, with `register` in their `ready()`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from acquisition.models import Campaign


class Cell(NamedTuple):
    text: object
    url: str = ""


class Panel(NamedTuple):
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


PanelMaker = Callable[[Campaign], Panel | None]

_makers: list[PanelMaker] = []


def register(maker: PanelMaker) -> None:
    _makers.append(maker)


def panels_for(campaign: Campaign) -> list[Panel]:
    return [panel for maker in _makers if (panel := maker(campaign))]
