"""Shares and means with their 95% intervals."""

from functools import lru_cache
from math import nan
from typing import NamedTuple

import numpy as np
from scipy import stats

from alignment.norms.observations import Values

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


UNKNOWN = Estimate(nan, nan, nan)


def known(values: Values) -> Values:
    return values[np.isfinite(values)]


def share_of(count: float, total: float) -> Estimate:
    """With Wilson's interval. A count is a fraction where one person's sequences differ."""
    if not total:
        return UNKNOWN
    share, people = float(count / total), max(round(total), 1)
    low, high = _wilson(round(share * people), people)
    return Estimate(share, min(low, share), max(high, share))


def share(values: Values) -> Estimate:
    return share_of(known(values).sum(), len(known(values)))


def mean(values: Values, bounds: tuple[float, float] = (0, 1)) -> Estimate:
    """With Student's interval, as far as it lies within the bounds of the scale."""
    if len(values := known(values)) < 2:
        return Estimate(float(values[0]), nan, nan) if len(values) else UNKNOWN
    middle, error = float(values.mean()), spread(values) / len(values) ** 0.5
    margin = _critical_t(len(values) - 1) * error
    return Estimate(middle, max(middle - margin, bounds[0]), min(middle + margin, bounds[1]))


def spread(values: Values) -> float:
    """The sample's standard deviation."""
    return float(np.std(known(values), ddof=1)) if len(known(values)) > 1 else nan


def difference(one: Estimate, other: Estimate, correlation: float = 0) -> Estimate:
    """Newcombe's square-and-add rule joins the two intervals."""

    def joined(a: float, b: float) -> float:
        return float(np.sqrt(a * a - 2 * correlation * a * b + b * b))

    value = one.value - other.value
    below = joined(one.value - one.low, other.high - other.value)
    above = joined(one.high - one.value, other.value - other.low)
    return Estimate(value, value - below, value + above)


def paired_correlation(one: Values, other: Values) -> float:
    """It is damped, as Newcombe's is, so that people who never change leave some doubt."""
    one, other = known(one), known(other)
    if len(one) < 2 or not (np.ptp(one) and np.ptp(other)):
        return 0
    return float(stats.pearsonr(one, other).statistic) * (1 - 2 / len(one))


@lru_cache(maxsize=4096)
def _wilson(count: int, total: int) -> tuple[float, float]:
    low, high = stats.binomtest(count, total).proportion_ci(CONFIDENCE, method="wilson")
    return float(low), float(high)


@lru_cache(maxsize=4096)
def _critical_t(freedom: int) -> float:
    return float(stats.t.interval(CONFIDENCE, freedom)[1])
