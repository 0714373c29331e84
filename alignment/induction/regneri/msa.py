"""Multiple sequence alignment with WordNet similarity (Regneri, Koller and Pinkal 2010).

The paper picks the nodes to merge by cut clustering. Here they merge by average linkage, under
the paper's constraints.
"""

import numpy as np
from numpy.typing import NDArray

from alignment.induction.grouping import Grouping, Problem
from alignment.induction.regneri.graph import merge, prune
from alignment.induction.regneri.similarity import Measure, compare_steps, semantic_similarity
from loomcore.language.arrays import Floats, Indices

BREAK_EVEN = 0.2
"""The similarity at which two steps cost as much in one row as beside two gaps."""


def group_steps(problem: Problem) -> Grouping:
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
