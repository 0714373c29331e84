"""Groups of similar steps, nested from single steps up to all of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from loomcore.language.arrays import Floats, Indices

MAX_STEPS_AT_ONCE = 1500
"""More steps than this are halved first, as clustering takes quadratic time and memory."""


class Dendrogram(NamedTuple):
    """Nested groups of steps, lined up so that group `i` is `rows[starts[i]:stops[i]]`."""

    rows: Indices
    starts: Indices
    stops: Indices

    @property
    def sizes(self) -> Indices:
        return self.stops - self.starts

    def members(self, group: int) -> Indices:
        return self.rows[self.starts[group] : self.stops[group]]

    def totals(self, values: Floats) -> Floats:
        """Each group's sum of its steps' rows."""
        running = self._running(values)
        totals: Floats = running[self.stops] - running[self.starts]
        return totals

    def means(self, values: Floats, groups: Indices, columns: Indices) -> Floats:
        """For each of these groups, its steps' mean in one column."""
        running = self._running(values)
        totals = running[self.stops[groups], columns] - running[self.starts[groups], columns]
        return np.asarray(totals / self.sizes[groups], np.float32)

    def _running(self, values: Floats) -> Floats:
        running = np.zeros((len(self.rows) + 1, values.shape[1]), np.float32)
        np.cumsum(values[self.rows], axis=0, out=running[1:])
        return running


def build_dendrogram(rows: Indices, vectors: Floats) -> Dendrogram:
    """Clusters these rows by average linkage, and keeps every cluster that forms on the way."""
    count = len(rows)
    if count < 2:
        return Dendrogram(rows, np.arange(count), np.arange(count) + 1)
    own = vectors[rows]
    if count > MAX_STEPS_AT_ONCE:
        halves = np.array_split(rows[np.argsort(own[:, own.var(axis=0).argmax()])], 2)
        return concatenate([build_dendrogram(half, vectors) for half in halves])
    merges = linkage(squareform((1 - own @ own.T).clip(0), checks=False), "average")
    order = leaves_list(merges)
    firsts = np.argsort(order).tolist()
    for one, other in merges[:, :2].astype(int).tolist():
        firsts.append(min(firsts[one], firsts[other]))
    starts, sizes = np.array(firsts), np.r_[np.ones(count), merges[:, 3]].astype(np.intp)
    return Dendrogram(rows[order], starts, starts + sizes)


def concatenate(parts: Sequence[Dendrogram]) -> Dendrogram:
    offsets = np.cumsum([0, *(len(part.rows) for part in parts)])
    return Dendrogram(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.starts + offsets[index] for index, part in enumerate(parts)]),
        np.concatenate([part.stops + offsets[index] for index, part in enumerate(parts)]),
    )
