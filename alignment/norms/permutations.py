"""Testing many measures at once for a difference between groups, by reshuffling the people."""

from collections.abc import Callable, Sequence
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
    statistic: Callable[[Values, Values, Values], Values]
    """Of each group's sums of the values, of their squares, and of the people who give one."""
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
    """If there are few ways to shuffle, it is the number of all."""


def run_tests(
    families: Sequence[Family], groups: Sequence[NDArray[np.intp]], *, is_paired: bool
) -> Tests:
    """`groups` hold row numbers. If paired, the nth of each group is the same person's.

    Each p is exact up to the shuffles' chance. Adjusting sets a measure against the largest of its
    family in each shuffle (Westfall and Young), which allows for rare and correlated events.
    """
    values = np.hstack([family.values for family in families])
    people, columns = values.shape
    sums = np.nan_to_num(values), np.nan_to_num(values) ** 2, np.isfinite(values).astype(float)
    ends = np.cumsum([family.values.shape[1] for family in families])
    parts = [slice(end - one.values.shape[1], end) for end, one in zip(ends, families, strict=True)]
    weights = np.concatenate([one.level * one.weights / one.weights.sum() for one in families])

    def statistic(*rows: NDArray[np.intp], axis: int) -> Values:
        """Each column's, and last their weighted mean. Rounding keeps equal ones equal."""
        members = np.zeros((len(rows), *rows[0].shape[:-1], people))
        for member, own in zip(members, rows, strict=True):
            np.put_along_axis(member, own, 1, axis=axis)
        found = (
            family.statistic(*(members @ one[:, part] for one in sums))
            for family, part in zip(families, parts, strict=True)
        )
        each = np.concatenate(list(found), axis=-1)
        return np.concatenate([each, (each @ weights)[..., None]], axis=-1).round(6)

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


def deviance(totals: Values, _squares: Values, counts: Values) -> Values:
    """For shares: the likelihood-ratio statistic G, which stays modest for one rare mention."""
    pooled = totals.sum(axis=0) / counts.sum(axis=0).clip(1)
    observed = np.concatenate([totals, counts - totals]).clip(0) + TIE
    expected = np.concatenate([counts * pooled, counts * (1 - pooled)]).clip(0) + TIE
    return np.asarray(2 * special.rel_entr(observed, expected).sum(axis=0))


def welch(totals: Values, squares: Values, counts: Values) -> Values:
    """For means. Each group has its own spread, or a small and varied one would seem to differ.

    One made-up person with the pooled spread keeps a group of two from having none.
    """
    everyone = counts.sum(axis=0).clip(1)
    pooled = squares.sum(axis=0) / everyone - (totals.sum(axis=0) / everyone) ** 2
    means = totals / counts.clip(1)
    precision = counts**2 / (squares - totals * means + pooled).clip(TIE)
    middle = (precision * means).sum(axis=0) / precision.sum(axis=0).clip(TIE)
    return np.asarray((precision * (means - middle) ** 2).sum(axis=0))


def _adjusted(observed: Values, shuffled: Values, family: Family) -> Values:
    if not len(observed):
        return observed
    # On the scale of chi-squared, this divides each p by its weight.
    head_start = 2 * np.log(family.weights)
    scores = observed + head_start
    largest = np.append((shuffled + head_start).max(axis=1), scores.max())
    return np.asarray((stats.ecdf(largest).sf.evaluate(scores - TIE) / family.level).clip(max=1))
