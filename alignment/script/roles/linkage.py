"""Average linkage. Importing SciPy's would add a quarter to the time of `scriptloom induce`."""

import numpy as np
from numpy.typing import ArrayLike


def link(likeness: ArrayLike, weights: ArrayLike, enough: float) -> list[list[int]]:
    """Joins the two sets of the highest weighted mean likeness, as long as that is enough.

    Two rows whose likeness is minus infinity never share a set. Ties go to the lower rows.
    """
    means, sizes = np.array(likeness, float).round(5), np.array(weights, float)
    np.fill_diagonal(means, -np.inf)
    sets = {row: [row] for row in range(len(sizes))}
    while len(sets) > 1:
        kept, taken = divmod(int(means.argmax()), len(sizes))
        if means[kept, taken] < enough:
            break
        total = means[kept] * sizes[kept] + means[taken] * sizes[taken]
        sizes[kept] += sizes[taken]
        means[kept] = means[:, kept] = total / sizes[kept]
        means[taken] = means[:, taken] = -np.inf
        sets[kept] += sets.pop(taken)
    return list(sets.values())
