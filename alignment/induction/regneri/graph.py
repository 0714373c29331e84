"""Pruning and merging the rows of an alignment into the nodes of a script graph."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from alignment.induction.grouping import UNASSIGNED
from loomcore.language.arrays import Floats, Indices


def prune(groups: Indices) -> Indices:
    """Leaves out the steps that stand alone, and numbers the other groups in their order."""
    kept = np.bincount(groups) > 1
    return np.where(kept[groups], np.cumsum(kept)[groups] - 1, UNASSIGNED)


def merge(nodes: Indices, similarity: Floats, lengths: Indices, threshold: float) -> Indices:
    """Joins nodes whose steps have a mean similarity of `threshold` or more, most alike first.

    Nodes stay apart if the sequences make a path from one to the other. So no node gets two steps
    of one sequence, and no sequence's order is reversed.
    """
    placed = np.flatnonzero(nodes != UNASSIGNED)
    if not len(placed):
        return nodes
    sizes = np.bincount(nodes[placed]).astype(float)
    members = csr_array(
        (np.ones(len(placed), np.float32), (nodes[placed], placed)), (len(sizes), len(nodes))
    )
    means = members @ (members @ similarity).T / np.outer(sizes, sizes)
    path = _paths(nodes, lengths, len(sizes))
    merged = nodes.copy()
    while True:
        allowed = np.where(path | path.T, -1, means)
        kept, gone = np.unravel_index(allowed.argmax(), allowed.shape)
        if allowed[kept, gone] < threshold:
            return merged
        pair = [kept, gone]
        merged[merged == gone] = kept
        means[kept] = means[:, kept] = np.average(means[pair], axis=0, weights=sizes[pair])
        means[gone] = means[:, gone] = -1
        sizes[kept] += sizes[gone]
        path[np.ix_(path[:, pair].any(axis=1), path[pair].any(axis=0))] = True


def _paths(nodes: Indices, lengths: Indices, size: int) -> NDArray[np.bool_]:
    """Whether one node leads to another, or is the same. Nodes are numbered in table order."""
    sequences = np.split(nodes, np.cumsum(lengths)[:-1])
    edges = {edge for one in sequences for edge in pairwise(one[one != UNASSIGNED].tolist())}
    path = np.eye(size, dtype=bool)
    for before, after in sorted(edges, reverse=True):
        path[before] |= path[after]
    return path
