"""The clustering baseline of Regneri, Koller and Pinkal (2010): `msa`'s similarity, without order.

The paper uses cut clustering, at the granularity that gives the densest and most distant clusters.
Here it is average linkage, at the cut with the best modularity, which weighs the same two things.
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from alignment.induction.grouping import Grouping, Problem
from alignment.induction.regneri.msa import prune
from alignment.induction.regneri.similarity import check_english, compare_steps, semantic_similarity
from loomcore.language.arrays import Floats, Indices

THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def group_steps(problem: Problem) -> Grouping:
    check_english(problem)
    similarity = compare_steps(problem, semantic_similarity)
    problem.report(0.5, "Clustering steps")
    # Two steps of one sequence are two events, however alike they sound.
    sequence = np.repeat(np.arange(len(problem.lengths)), problem.lengths)
    similarity[sequence[:, None] == sequence] = 0
    tree = linkage(1 - squareform(similarity), "average")

    def cut(threshold: float) -> Indices:
        return np.asarray(fcluster(tree, 1 - threshold, "distance"), np.intp)

    best = max(THRESHOLDS, key=lambda threshold: _modularity(similarity, cut(threshold)))
    return Grouping(prune(cut(best ** (1 / problem.granularity))))


def _modularity(similarity: Floats, groups: Indices) -> float:
    """The share of all similarity that lies within the groups, less what chance would put there."""
    degrees = similarity.sum(axis=1, dtype=float)
    total = degrees.sum() or 1
    within = similarity.sum(where=groups[:, None] == groups, dtype=float)
    return float(within / total - ((np.bincount(groups, degrees) / total) ** 2).sum())
