"""Saturation: how a script's events grew with its sequences, and whether more are needed.

An event counts as found once two sequences hold it. The curve is exact rarefaction: the mean over
every way to choose that many of the script's sequences, with the steps grouped as they are now.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alignment.script.structure import Script

MAX_POINTS = 51
MIN_SEQUENCES_TO_JUDGE = 10
MAX_NEW_SHARE_FOR_ENOUGH = 0.05
MAX_NEW_SHARE_FOR_NEARLY = 0.1
MIN_SEQUENCES_FOR_A_PLATEAU = 50
HIDDEN_SEQUENCES = 0.4
"""Induction files about this many sequences' worth of rare events' steps under other events."""


class Sufficiency(StrEnum):
    MORE = "collect more"
    NEARLY = "nearly enough"
    ENOUGH = "enough"


class CurvePoint(NamedTuple):
    sequences: int
    events: float
    """How many of the script's events that many sequences find, on average."""


@dataclass(frozen=True, slots=True)
class Saturation:
    sequences: int
    curve: tuple[CurvePoint, ...]
    """The events found with each number of sequences, from none to all."""
    new_share: float
    """The share of a further sequence's steps that would belong to no event found so far."""
    verdict: Sufficiency
    advice: str
    """The verdict and its reason, in words for a page."""


def saturation(script: Script) -> Saturation:
    total = script.sequence_count
    supports = np.array([event.support for event in script.events], np.intp)
    sizes = np.unique(np.linspace(0, total, MAX_POINTS).round().astype(np.intp))
    found = _chance_found(supports, sizes, total).sum(axis=1)
    curve = tuple(map(CurvePoint, sizes.tolist(), found.round(2).tolist()))
    new_share = _new_share(script, supports, total)
    verdict, reason = _judge(curve, new_share)
    return Saturation(total, curve, new_share, verdict, f"{verdict.capitalize()}: {reason}.")


def _chance_found(
    supports: NDArray[np.intp], sizes: NDArray[np.intp], total: int
) -> NDArray[np.float64]:
    """For each sample size and event, the chance that two sequences of the sample hold it."""
    log_factorial = np.log(np.arange(total + 1).clip(min=1)).cumsum()

    def log_choose(n: NDArray[np.intp] | int, k: NDArray[np.intp] | int) -> NDArray[np.float64]:
        rest = np.subtract(n, k)
        ways = log_factorial[n] - log_factorial[k] - log_factorial[rest.clip(0, total)]
        return np.where((rest >= 0) & (rest <= n), ways, -np.inf)

    size = sizes[:, None]
    none = np.exp(log_choose(total - supports, size) - log_choose(total, size))
    one = supports * np.exp(log_choose(total - supports, size - 1) - log_choose(total, size))
    found: NDArray[np.float64] = np.clip(1 - none - one, 0, 1)
    return found


def _new_share(script: Script, supports: NDArray[np.intp], total: int) -> float:
    """Estimates the share of new steps after Good and Turing: each sequence plays the next one."""
    if not (script.events and total):
        return 1.0
    steps = np.array([len(event.descriptions) for event in script.events])
    found_by_others = steps[supports > 2].sum() / (steps.sum() + len(script.unassigned))
    return min(float(1 - found_by_others + HIDDEN_SEQUENCES / total), 1.0)


def _judge(curve: tuple[CurvePoint, ...], new_share: float) -> tuple[Sufficiency, str]:
    half, whole = curve[len(curve) // 2], curve[-1]
    reason = f"about {new_share:.0%} of a further sequence's steps would fit no event found so far"
    if whole.sequences < MIN_SEQUENCES_TO_JUDGE:
        return Sufficiency.MORE, f"it takes {MIN_SEQUENCES_TO_JUDGE} sequences to judge"
    if new_share <= MAX_NEW_SHARE_FOR_ENOUGH:
        return Sufficiency.ENOUGH, reason
    # Off-topic steps keep the new share up, however many sequences there are.
    if half.sequences >= MIN_SEQUENCES_FOR_A_PLATEAU and half.events > whole.events - 0.5 > 0:
        return Sufficiency.ENOUGH, "half of the sequences would have found the same events"
    return Sufficiency.NEARLY if new_share <= MAX_NEW_SHARE_FOR_NEARLY else Sufficiency.MORE, reason
