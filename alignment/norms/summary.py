"""The figures of a scenario as a whole: length, agreement on order, and reliability."""

from math import inf
from typing import NamedTuple

import numpy as np

from alignment.norms.estimates import mean, spread
from alignment.norms.observations import Observations
from alignment.norms.reliability import split_half


class Summary(NamedTuple):
    scenario: str
    sequences: int
    people: int
    steps: int
    unassigned: int
    events: int
    mean_length: float
    length_low: float
    length_high: float
    length_sd: float
    shortest: int
    longest: int
    order_agreement: float | None
    share_reliability: float | None
    position_reliability: float | None


def summarise(seen: Observations) -> Summary:
    lengths = seen.by_person(seen.lengths[:, None].astype(float))[:, 0]
    return Summary(
        seen.script.scenario,
        len(seen.sequences),
        seen.people,
        int(seen.lengths.sum()),
        len(seen.script.unassigned),
        len(seen.script.events),
        *mean(lengths, (1, inf)),
        spread(lengths),
        int(seen.lengths.min()),
        int(seen.lengths.max()),
        _order_agreement(seen),
        split_half(seen.by_person(seen.mentioned)),
        split_half(seen.by_person(seen.position)),
    )


def _order_agreement(seen: Observations) -> float | None:
    """Where two people both order the same two events, how often they agree. Chance is 0.5."""
    one_way = seen.before
    disagreeing = (one_way * one_way.T).sum()
    agreeing = (one_way * (one_way - 1)).clip(0).sum()
    return float(agreeing / (agreeing + disagreeing)) if np.any(agreeing + disagreeing) else None
