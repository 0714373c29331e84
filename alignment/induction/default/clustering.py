"""Merging steps into clusters, bottom up, by the cosine of the clusters' centres."""

import numpy as np
from numpy.typing import NDArray

from alignment.induction.default.groups import Groups
from loomcore.language.arrays import TINY, Floats, Indices

COPY_COSINE = 0.999

Mask = NDArray[np.bool_]


def cluster(vectors: Floats, barred: Mask, threshold: float, start: Indices) -> Indices:
    """Gives each step a cluster. `start` names for each step the first that it must stand with.

    `barred` marks the pairs of steps that must stay apart. Each round merges all pairs of clusters
    that are each other's nearest, and the earlier cluster wins a tie.
    """
    clusters: Indices = np.arange(len(start))
    products = vectors @ vectors.T
    is_free = ~np.asarray(barred.any(axis=1))
    if not is_free.all():
        products[barred & (start[:, None] != start)] = -np.inf
    into = _with_copies(start, products, is_free)
    while True:
        merged = Groups.merging(into)
        clusters, products = merged.of_row[clusters], merged.pair_totals(products)
        into = mutual_best(_cosines(products), threshold)
        if (into == np.arange(len(into))).all():
            return clusters


def _with_copies(start: Indices, products: Floats, is_free: Mask) -> Indices:
    """Joins identical, unconstrained steps at once. They would take a round each."""
    free = (np.bincount(start)[start] == 1) & is_free
    first = ((products > COPY_COSINE) & free).argmax(axis=1)
    own = np.arange(len(start))
    first = np.where(free & (products[own, first] > COPY_COSINE), first, start)
    return np.where(first[first] == first, first, start)


def mutual_best(scores: Floats, threshold: float) -> Indices:
    """For each cluster, itself, or an earlier one if each is the other's best and good enough."""
    own, best = np.arange(len(scores)), scores.argmax(axis=1)
    return np.where((scores[own, best] > threshold) & (best[best] == own) & (best < own), best, own)


def _cosines(products: Floats) -> Floats:
    scale = 1 / np.sqrt(products.diagonal().clip(TINY))
    cosines: Floats = products * np.outer(scale, scale)
    np.fill_diagonal(cosines, -np.inf)
    return cosines
