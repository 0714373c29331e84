"""Adding up the rows of an array by groups, such as the steps of each sequence or cluster.

SciPy's sparse matrices would do it too, but importing them adds a sixth to `scriptloom induce`.
On wide arrays, NumPy's `reduceat` takes several times as long.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from loomcore.language.arrays import Floats, Indices

Value = TypeVar("Value", bound=np.generic)


class Groups:
    """`of_row` gives each row its group. They are numbered from 0, and none is empty."""

    def __init__(self, of_row: Indices) -> None:
        self.of_row = of_row
        order, sizes = np.argsort(of_row, kind="stable"), np.bincount(of_row)
        ranks = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        self._first, *self._later = (order[rows] for rows in rows_by_value(ranks))

    @classmethod
    def merging(cls, into: Indices) -> "Groups":
        """Takes for each row the row that it joins, which may be itself."""
        return cls((np.cumsum(into == np.arange(len(into))) - 1)[into])

    def totals(self, values: Floats) -> Floats:
        return self._reduced(np.add, values)

    def pair_totals(self, values: Floats) -> Floats:
        """Adds up both the rows and the columns of a square matrix, and transposes it."""
        return self.totals(self.totals(values).T)

    def maxima(self, values: NDArray[Value]) -> NDArray[Value]:
        return self._reduced(np.maximum, values)

    def _reduced(self, operation: np.ufunc, values: NDArray[Value]) -> NDArray[Value]:
        reduced = values[self._first]
        for rows in self._later:
            groups = self.of_row[rows]
            reduced[groups] = operation(reduced[groups], values[rows])
        return reduced


def rows_by_value(values: Indices) -> list[Indices]:
    """The rows that hold 0, those that hold 1, and so on."""
    return np.split(np.argsort(values, kind="stable"), np.cumsum(np.bincount(values))[:-1])
