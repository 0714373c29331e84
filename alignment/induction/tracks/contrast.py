"""How some sequences differ from the others in the marks that they hold."""

from typing import NamedTuple

import numpy as np

from loomcore.language.arrays import TINY, Floats, floats

FULL_EVIDENCE = 100
"""More sequences count as this many. Among thousands, any difference would be significant."""


class Contrast(NamedTuple):
    """Groups of sequences by marks."""

    inside: Floats
    """The share of the group's sequences that hold the mark."""
    outside: Floats
    """That of the other sequences, which is never 0 or 1."""
    evidence: Floats
    """The log of the likelihood ratio of two shares against one, which is half the G statistic."""

    @classmethod
    def of(cls, groups: Floats, others: Floats, holds: Floats) -> "Contrast":
        """`groups` and `others` give each sequence's weight in a row, and `holds` its marks."""
        size, rest = (side.sum(axis=1, keepdims=True) for side in (groups, others))
        inside, outside = groups @ holds, others @ holds
        gain = _fit(inside, size) + _fit(outside, rest) - _fit(inside + outside, size + rest)
        return cls(
            floats(inside / np.maximum(size, TINY)),
            floats((outside + 0.5) / (rest + 1)),
            floats(gain.clip(0) * min(1, FULL_EVIDENCE / len(holds))),
        )


def _fit(holders: Floats, total: Floats) -> Floats:
    return floats(_x_log_x(holders) + _x_log_x(total - holders) - _x_log_x(total))


def _x_log_x(x: Floats) -> Floats:
    return floats(x * np.log(np.maximum(x, TINY)))
