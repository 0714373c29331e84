"""Merging steps into clusters, bottom up, by the cosine of the clusters' centres."""

import numpy as np

from loomcore.language.arrays import TINY, Floats, Indices

COPY_COSINE = 0.999


def cluster(vectors: Floats, penalties: Floats, threshold: float, start: Indices) -> Indices:
    """Gives each step a cluster. `start` names for each step the first that it must stand with.

    `penalties` is taken off the dot products of steps in different clusters, and an infinite one
    keeps two steps apart. Each round merges all pairs of clusters that are each other's nearest,
    and the earlier cluster wins a tie.
    """
    clusters: Indices = np.arange(len(start))
    products = vectors @ vectors.T
    into = _with_copies(start, products, penalties)
    while True:
        merger = _Merger(into)
        clusters = merger.numbers[clusters]
        products, penalties = merger.summed(products), merger.summed(penalties)
        into = _partners(products, penalties, threshold)
        if (into == np.arange(len(into))).all():
            return clusters


def _with_copies(start: Indices, products: Floats, penalties: Floats) -> Indices:
    """Joins identical, unconstrained steps at once. They would take a round each."""
    free = (np.bincount(start)[start] == 1) & np.isfinite(penalties).all(axis=1)
    first = ((products > COPY_COSINE) & free).argmax(axis=1)
    own = np.arange(len(start))
    first = np.where(free & (products[own, first] > COPY_COSINE), first, start)
    return np.where(first[first] == first, first, start)


def _partners(products: Floats, penalties: Floats, threshold: float) -> Indices:
    """For each cluster, the earlier one that takes it in, or itself."""
    scale = 1 / np.sqrt(products.diagonal().clip(TINY))
    similarity = (products - penalties) * scale
    np.fill_diagonal(similarity, -np.inf)
    own, nearest = np.arange(len(scale)), similarity.argmax(axis=1)
    close = similarity[own, nearest] * scale > threshold
    return np.where(close & (nearest[nearest] == own) & (nearest < own), nearest, own)


class _Merger:
    """One round of merges, given for each cluster the one that takes it in."""

    def __init__(self, into: Indices) -> None:
        self._kept = into == np.arange(len(into))
        self.numbers: Indices = (np.cumsum(self._kept) - 1)[into]
        self._merged = np.flatnonzero(~self._kept)
        self._targets = self.numbers[self._merged]
        self._only_pairs = len(set(self._targets.tolist())) == len(self._targets)

    def summed(self, matrix: Floats) -> Floats:
        """Adds up the rows and the columns of merged clusters in a symmetric matrix."""
        return self._rows_summed(self._rows_summed(matrix).T) if len(self._merged) else matrix

    def _rows_summed(self, matrix: Floats) -> Floats:
        rows: Floats = matrix[self._kept]
        if self._only_pairs:
            rows[self._targets] += matrix[self._merged]
        else:
            np.add.at(rows, self._targets, matrix[self._merged])
        return rows
