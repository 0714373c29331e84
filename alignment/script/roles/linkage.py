"""Average linkage. Importing SciPy's would add a quarter to the time of `scriptloom induce`."""

import numpy as np
from numpy.typing import ArrayLike


def link(likeness: ArrayLike, weights: ArrayLike, needed: ArrayLike) -> list[list[int]]:
    """Joins the two sets whose weighted mean likeness most exceeds their need, while any does.

    A set needs as much as its most demanding row, and two sets the lesser of their needs. Rows
    whose likeness is minus infinity never share a set. Ties go to the lower rows.
    """
    means, sizes = np.array(likeness, float).round(5), np.array(weights, float)
    needs = np.full(len(sizes), needed, float)
    np.fill_diagonal(means, -np.inf)
    margins = means - np.minimum.outer(needs, needs)
    sets = {row: [row] for row in range(len(sizes))}
    while len(sets) > 1:
        kept, taken = divmod(int(margins.argmax()), len(sizes))
        if margins[kept, taken] < 0:
            break
        total = means[kept] * sizes[kept] + means[taken] * sizes[taken]
        sizes[kept] += sizes[taken]
        means[kept] = means[:, kept] = total / sizes[kept]
        means[taken] = means[:, taken] = margins[taken] = margins[:, taken] = -np.inf
        needs[kept] = max(needs[kept], needs[taken])
        margins[kept] = margins[:, kept] = means[kept] - np.minimum(needs, needs[kept])
        sets[kept] += sets.pop(taken)
    return list(sets.values())
