"""Multiple sequence alignment with WordNet similarity (Regneri, Koller and Pinkal 2010).

The paper picks the nodes to merge by cut clustering. Here they merge by average linkage, under
the paper's constraints.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from alignment.induction.grouping import UNASSIGNED, Grouping, Problem
from alignment.induction.regneri.similarity import (
    Measure,
    check_english,
    compare_steps,
    semantic_similarity,
)
from loomcore.language.arrays import Floats, Indices

BREAK_EVEN = 0.2
"""The similarity at which two steps cost as much in one row as beside two gaps."""


def group_steps(problem: Problem) -> Grouping:
    check_english(problem)
    return align_and_merge(problem, semantic_similarity)


def align_and_merge(problem: Problem, measure: Measure) -> Grouping:
    similarity = compare_steps(problem, measure)
    threshold = BREAK_EVEN ** (1 / problem.granularity)
    problem.report(0.5, "Aligning sequences")
    rows = align(similarity, problem.lengths, gap_cost=(1 - threshold) / 2)
    return Grouping(merge(prune(rows), similarity, problem.lengths, threshold))


def align(similarity: Floats, lengths: Indices, gap_cost: float) -> Indices:
    """Aligns progressively: each sequence in turn joins the table. Gives each step's row.

    Within a sequence, later steps stand in later rows. The cost is a sum over each two cells of a
    row: two steps cost their dissimilarity, and a step beside a gap costs `gap_cost`. Long and
    typical sequences go first.
    """
    sequences = np.split(np.arange(len(similarity)), np.cumsum(lengths)[:-1])
    typicality = similarity.mean(axis=1, dtype=float)
    sequences.sort(key=lambda steps: -typicality[steps].sum())
    row_of = np.full(len(similarity), -1)
    for steps in sequences:
        _join(row_of, steps, similarity, gap_cost)
    return row_of


def _join(row_of: Indices, steps: Indices, similarity: Floats, gap_cost: float) -> None:
    placed = np.flatnonzero(row_of >= 0)
    rows = row_of[placed]
    sizes = np.bincount(rows)
    sums = np.array([np.bincount(rows, similarity[step, placed]) for step in steps])
    old_rows, new_rows = _best_path(savings=2 * gap_cost * sizes - (sizes - sums))
    row_of[placed] = old_rows[rows]
    row_of[steps] = new_rows


def _best_path(savings: NDArray[np.float64]) -> tuple[Indices, Indices]:
    """Needleman and Wunsch's algorithm: where the old rows and the new steps stand afterwards.

    On a tie, a step takes a row of its own, as early as it can.
    """
    steps, rows = savings.shape
    best = np.zeros((steps + 1, rows + 1))
    for step in range(steps):
        best[step + 1, 1:] = np.maximum(best[step, 1:], best[step, :-1] + savings[step])
        np.maximum.accumulate(best[step + 1], out=best[step + 1])
    old_rows, new_rows = np.empty(rows, np.intp), np.empty(steps, np.intp)
    place = 0
    while steps or rows:
        place -= 1
        row_alone = rows > 0 and best[steps, rows] == best[steps, rows - 1]
        step_alone = not row_alone and best[steps, rows] == best[steps - 1, rows]
        if not step_alone:
            rows -= 1
            old_rows[rows] = place
        if not row_alone:
            steps -= 1
            new_rows[steps] = place
    return old_rows - place, new_rows - place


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
