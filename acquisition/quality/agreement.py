"""Krippendorff's alpha for nominal labels.

Krippendorff (2011), Computing Krippendorff's Alpha-Reliability.
"""

from collections import Counter
from collections.abc import Iterable


def krippendorff_alpha(tallies: Iterable[Counter[str]]) -> float | None:
    """Alpha from each item's count of labels, or None if none can be compared or all are one."""
    totals: Counter[str] = Counter()
    observed = 0.0
    for tally in tallies:
        if tally.total() > 1:
            totals.update(tally)
            observed += _differing_pairs(tally)
    expected = _differing_pairs(totals) if len(totals) > 1 else 0
    return 1 - observed / expected if expected else None


def _differing_pairs(tally: Counter[str]) -> float:
    size = tally.total()
    return (size**2 - sum(count**2 for count in tally.values())) / (size - 1)
