"""Flags for answers that are about something else.

Encoders differ in how alike they find any two texts. So each likeness is set against that to
unrelated activities, and no threshold is a cosine. See benchmarks/campaign_flags.py.
"""

from collections.abc import Iterator, Mapping, Sequence
from math import sqrt

import numpy as np

from acquisition.quality.flags import Flag
from loomcore.language.arrays import unit
from loomcore.language.encoder import Encoder, Vectors

UNRELATED = (
    *("wrapping a present", "filing a tax return", "tuning a guitar", "milking a cow"),
    *("painting a fence", "playing chess", "climbing a mountain", "writing a poem"),
    *("knitting a scarf", "voting in an election", "sailing a boat", "installing software"),
    *("getting married", "building a snowman", "watching the stars", "selling a house"),
)
MIN_WAY_TO_NAME = 0.14
"""How far an answer must be on the way from unrelated activities to the scenario's name."""
MAX_SHORTFALL = 0.64
"""How far below the usual likeness an answer may be, in the unit of `far_from_others`."""
LEAST_SPREAD = 0.05
"""As a share of the way to unrelated activities. Copies of one answer have no spread at all."""


def far_from_name(
    vectors: Mapping[int, Vectors], scenario: str, encoder: Encoder
) -> Iterator[tuple[int, Flag]]:
    name, *unrelated = encoder.encode([scenario, *UNRELATED])
    for key, topic in _topics(vectors).items():
        floor = np.mean(unrelated @ topic)
        if topic @ name - floor < MIN_WAY_TO_NAME * (1 - floor):
            yield key, Flag("off topic", "It has little to do with the scenario's name.", 2)


def far_from_others(
    vectors: Mapping[int, Vectors], references: Sequence[int], encoder: Encoder
) -> Iterator[tuple[int, Flag]]:
    """The unit is the geometric mean of the answers' own spread and the way to unrelated ones."""
    topics = _topics(vectors)
    total = np.sum([topics[key] for key in references], axis=0)
    likeness = {
        key: float(topic @ unit(total - topic * (key in references)))
        for key, topic in topics.items()
    }
    usual = float(np.median([likeness[key] for key in references]))
    way = max(usual - float(np.median(encoder.encode(UNRELATED) @ unit(total))), 0)
    least = usual - MAX_SHORTFALL * sqrt(way * max(1 - usual, LEAST_SPREAD * way))
    for key, own in likeness.items():
        if way and own < least:
            reason = f"Its likeness to the other answers is {own:.2f}. The usual is {usual:.2f}."
            yield key, Flag("off topic", reason, 2 + min((usual - own) / way, 1))


def _topics(vectors: Mapping[int, Vectors]) -> dict[int, Vectors]:
    return {key: unit(rows.mean(axis=0)) for key, rows in vectors.items()}
