"""Testing many measures at once for a difference between groups, by reshuffling the people."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from alignment.norms.observations import Values

MOST_SHUFFLES, FEWEST_SHUFFLES = 9_999, 1_999
MOST_ROWS_SHUFFLED = 10_000_000
"""Beyond a thousand people there are fewer shuffles."""
CELLS_AT_ONCE = 1_000_000
TIE = 1e-6


class Family(NamedTuple):
    """Measures of one kind. `values` has a row for each person in a group, each from 0 to 1."""

    values: Values
    level: float
    """Its part of the risk of any false finding. The families' parts add up to 1 at most."""
    weights: Values
    """How that part is spread over its columns. They must not depend on the groups."""


class Significance(NamedTuple):
    p: Values
    adjusted: Values


class Tests(NamedTuple):
    families: list[Significance]
    overall_p: float
    shuffles: int


def run_tests(
    families: Sequence[Family], groups: Sequence[NDArray[np.intp]], *, is_paired: bool
) -> Tests:
    """`groups` hold row numbers. If paired, the nth of each group is the same person's.

    Each p is exact up to the shuffles' chance. Adjusting sets a measure against the largest of its
    family in each shuffle (Westfall and Young), which allows for rare and correlated events.
    """
    deviance = Deviance(np.hstack([family.values for family in families]))
    ends = np.cumsum([family.values.shape[1] for family in families])
    parts = [slice(end - one.values.shape[1], end) for end, one in zip(ends, families, strict=True)]

    weights = np.concatenate([one.level * one.weights / one.weights.sum() for one in families])

    def statistic(*rows: NDArray[np.intp], axis: int) -> Values:
        """Each column's deviance, and last their weighted mean."""
        each = deviance(rows)
        return np.concatenate([each, (each @ weights).round(6)[..., None]], axis=-1)

    people, columns = deviance.shape
    result = stats.permutation_test(
        groups,
        statistic,
        permutation_type="samples" if is_paired else "independent",
        vectorized=True,
        n_resamples=np.clip(MOST_ROWS_SHUFFLED // people, FEWEST_SHUFFLES, MOST_SHUFFLES),
        batch=max(CELLS_AT_ONCE // max(people, columns * len(groups)), 1),
        alternative="greater",
        rng=0,
    )
    found = []
    for family, part in zip(families, parts, strict=True):
        p = result.pvalue[part]
        adjusted = _adjusted(result.statistic[part], result.null_distribution[:, part], family)
        found.append(Significance(p, np.maximum(adjusted, p)))
    return Tests(found, float(result.pvalue[-1]), len(result.null_distribution))


class Deviance:
    """For each column, how far the groups' means lie apart. For a share, it is the G statistic."""

    def __init__(self, values: Values) -> None:
        self.shape = values.shape
        self._known, self._values = np.isfinite(values).astype(float), np.nan_to_num(values)
        counts = self._known.sum(axis=0).clip(1)
        self._mean = mean = self._values.sum(axis=0) / counts
        variance = (self._values**2).sum(axis=0) / counts - mean**2
        # Positions vary less than a yes or no does, so they are scaled up to compare.
        self._scale = np.where(variance > TIE, mean * (1 - mean) / variance.clip(TIE), 0)

    def __call__(self, groups: Sequence[NDArray[np.intp]]) -> Values:
        members = np.zeros((len(groups), *groups[0].shape[:-1], self.shape[0]))
        for member, rows in zip(members, groups, strict=True):
            np.put_along_axis(member, rows, 1, axis=-1)
        totals, counts = members @ self._values, members @ self._known
        observed = np.concatenate([totals, counts - totals]).clip(0) + TIE
        expected = np.concatenate([counts * self._mean, counts * (1 - self._mean)]).clip(0) + TIE
        terms = 2 * special.rel_entr(observed, expected)
        return np.asarray((self._scale * terms.sum(axis=0)).round(6))


def _adjusted(observed: Values, shuffled: Values, family: Family) -> Values:
    if not len(observed):
        return observed
    # On the scale of chi-squared, this divides each p by its weight.
    head_start = 2 * np.log(family.weights)
    scores = observed + head_start
    largest = np.append((shuffled + head_start).max(axis=1), scores.max())
    return np.asarray((stats.ecdf(largest).sf.evaluate(scores - TIE) / family.level).clip(max=1))
