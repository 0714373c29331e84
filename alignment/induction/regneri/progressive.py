"""Progressive multiple sequence alignment: each sequence in turn joins the table of the others."""

import numpy as np
from numpy.typing import NDArray

from loomcore.language.arrays import Floats, Indices


def align(similarity: Floats, lengths: Indices, gap_cost: float) -> Indices:
    """Each step's row in the table. Within a sequence, later steps stand in later rows.

    The cost is a sum over each two cells of a row: two steps cost their dissimilarity, and a step
    beside a gap costs `gap_cost`. Long and typical sequences go first.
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
