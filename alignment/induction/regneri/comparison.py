"""The table of how alike each two steps are, which all three methods start from."""

from collections.abc import Callable, Sequence

import numpy as np

from alignment.induction.grouping import Problem
from loomcore.language.arrays import Floats
from loomcore.messages.refusal import Refusal

MAX_STEPS = 5000
MAX_CHARACTERS = 200
"""Only this much of a step is compared."""

Measure = Callable[[Sequence[str]], Floats]
"""Gives each two texts a similarity from 0 to 1."""


def compare_steps(problem: Problem, measure: Measure) -> Floats:
    """Steps by steps. Time and memory are quadratic, hence the limit."""
    if len(problem.texts) > MAX_STEPS:
        raise Refusal(
            f'The scenario "{problem.sequences[0].scenario}" has {len(problem.texts):,} steps. '
            f"This method compares every pair of steps, and takes {MAX_STEPS:,} at most. "
            "Use the default method, or fewer sequences."
        )
    problem.report(0.0, "Comparing steps")
    texts = [" ".join(text.lower().split())[:MAX_CHARACTERS].rstrip(".!") for text in problem.texts]
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    # Rounded, so that ties fall the same way on every machine.
    table = measure(list(rows)).round(3)
    np.fill_diagonal(table, 1)
    index = [rows[text] for text in texts]
    return table[np.ix_(index, index)]
