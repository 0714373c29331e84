"""The sequences from which events are formed. Every other step is only compared with these."""

import zlib
from collections import Counter

import numpy as np

from alignment.induction.default.layout import Layout, Subset
from alignment.induction.grouping import Problem

SAMPLE_STEPS = 2000


def draw_sample(problem: Problem, layout: Layout) -> Subset:
    """All of a usual scenario. Drawn by wording, so new sequences change a sample only a little."""
    copies: Counter[str] = Counter()
    lots = []
    for sequence in problem.sequences:
        wording = "\n".join(step.text for step in sequence.steps)
        copies[wording] += 1
        lots.append(zlib.crc32(f"{copies[wording]} {wording}".encode(errors="replace")))
    drawn = np.argsort(lots, kind="stable")
    fitting = np.searchsorted(np.cumsum(layout.lengths[drawn]), SAMPLE_STEPS, side="right")
    return layout.part(drawn[: max(2, fitting)])
